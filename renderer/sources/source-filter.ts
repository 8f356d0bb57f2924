import type { SourceView } from "../../gateway/contract/sources.ts";
import { baseName } from "../ui/format.ts";

/** The agent and the project that the list is narrowed to. */
export interface SourceFilter {
  source?: string;
  project?: string;
}

export interface Project {
  path: string;
  /** Its folder's name, or its path where two have the same. */
  name: string;
  sessionCount: number;
}

export function listOffered(sources: SourceView[]): SourceView[] {
  return sources.filter(({ enabled, sessionCount }) => enabled && sessionCount > 0);
}

/** The projects of one source or of all, by name. One that several agents worked in is listed once. */
export function listProjects(sources: SourceView[], source: string | undefined): Project[] {
  const all = sources.filter(({ id }) => !source || id === source).flatMap(({ projects }) => projects);
  const counts = new Map<string, number>();
  for (const { path, sessionCount } of all) counts.set(path, (counts.get(path) ?? 0) + sessionCount);
  const namesakes = new Map<string, number>();
  for (const name of Array.from(counts.keys(), baseName)) namesakes.set(name, (namesakes.get(name) ?? 0) + 1);
  const projects = Array.from(counts, ([path, sessionCount]) => {
    const name = baseName(path);
    return { path, name: namesakes.get(name) === 1 ? name : `${name} (${path})`, sessionCount };
  });
  return projects.sort((a, b) => a.name.localeCompare(b.name));
}

/** A choice lapses when it is no longer offered, or the list would be empty with no way to widen it. */
export function narrowToOffered(sources: SourceView[], chosen: SourceFilter): SourceFilter {
  const offered = listOffered(sources);
  const own = offered.length > 1 ? offered.find(({ id }) => id === chosen.source) : undefined;
  const hasProject = (own ? [own] : offered).some(({ projects }) =>
    projects.some(({ path }) => path === chosen.project),
  );
  return { source: own?.id, project: hasProject ? chosen.project : undefined };
}
