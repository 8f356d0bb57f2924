import { clsx } from "clsx";
import { ChevronDown, Folder } from "lucide-react";
import { type ReactNode, useDeferredValue, useMemo } from "react";
import { formatCount, formatNumber } from "../../gateway/shared/format-number.ts";
import { useRemote } from "../data/connection.ts";
import { useHomeStatus } from "../data/home.ts";
import { useSources } from "../data/sources.ts";
import { homeName } from "../home/home-name.ts";
import { listOffered, listProjects, type SourceFilter } from "./source-filter.ts";

interface SourcePickerProps {
  selection: SourceFilter;
  onChange(selection: SourceFilter): void;
}

function AgentChips({ selection, onChange }: SourcePickerProps): ReactNode {
  const sources = useSources();
  const home = useHomeStatus();
  const remote = useRemote();
  const offered = listOffered(sources);
  if (offered.length < 2) return null;
  const chips = offered.map((source) => ({
    id: source.id,
    name: source === sources[0] && home ? homeName(home, remote) : source.name,
    detail: `${formatCount(source.sessionCount, "session")} in ${source.path}`,
  }));
  return (
    <fieldset aria-label="Agents" className="mx-2 mb-1 flex min-w-0 flex-wrap gap-px">
      {[{ id: undefined, name: "All", detail: undefined }, ...chips].map(({ id, name, detail }) => (
        <button
          key={id ?? ""}
          type="button"
          title={detail}
          aria-pressed={id === selection.source}
          onClick={() => onChange({ ...selection, source: id })}
          className="h-6 max-w-full truncate rounded-md px-1.5 text-sm font-medium text-muted hover:bg-hover hover:text-ink aria-pressed:bg-selected aria-pressed:text-ink"
        >
          {name}
        </button>
      ))}
    </fieldset>
  );
}

function ProjectSelect({ selection, onChange }: SourcePickerProps): ReactNode {
  // There may be hundreds of projects, whose counts change as sessions are found.
  const sources = useDeferredValue(useSources());
  const { source, project } = selection;
  const options = useMemo(
    () =>
      listProjects(sources, source).map(({ path, name, sessionCount }) => (
        <option key={path} value={path}>
          {name} · {formatNumber(sessionCount)}
        </option>
      )),
    [sources, source],
  );
  if (!sources.some(({ projects }) => projects.length > 0)) return null;
  return (
    <div
      title={project}
      className={clsx("relative mx-2 mb-1 flex items-center", project ? "text-accent" : "text-muted")}
    >
      <Folder className="pointer-events-none absolute start-2.25" />
      <select
        aria-label="Project"
        value={project ?? ""}
        disabled={options.length === 0}
        onChange={({ target }) => onChange({ source, project: target.value || undefined })}
        className="h-7 w-full min-w-0 appearance-none truncate rounded-md bg-panel ps-7.75 pe-7 -outline-offset-1 enabled:hover:bg-hover *:text-ink"
      >
        <option value="">{options.length > 0 ? "All projects" : "No projects"}</option>
        {options}
      </select>
      <ChevronDown className="pointer-events-none absolute end-2 size-3! text-faint" />
    </div>
  );
}

/** Narrows the list to one agent and one project. With nothing to choose between, it takes no room. */
export function SourcePicker(props: SourcePickerProps): ReactNode {
  return (
    <>
      <AgentChips {...props} />
      <ProjectSelect {...props} />
    </>
  );
}
