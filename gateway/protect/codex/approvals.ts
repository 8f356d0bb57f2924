import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { FileEdit, HookPlace } from "../hooks/protector.ts";
import { readIfPresent } from "../runtime/files.ts";

/** A table as Codex writes it, with the empty line before it: its key's quote, file, event, group, index and body. */
const APPROVAL =
  /(?:^\r?\n)?^\[hooks\.state\.(["'])(.+):(\w+):(\d+):(\d+)\1\][ \t]*\r?\n((?:(?:trusted_hash|enabled) *=.*(?:\r?\n|$))*)/gm;
const EMPTY_PARENT = /(?:^\r?\n)?^\[hooks\.state\]\r?\n(?=\s*(?:\[|(?![\s\S])))/m;

interface Approval extends Omit<HookPlace, "isAlone"> {
  table: string;
  body: string;
}

function locateConfig(hooksFile: string): string {
  return join(dirname(hooksFile), "config.toml");
}

/** Codex knows a hook by its file and its place there, and records the user's approval in `config.toml`. */
function listApprovals(config: string, hooksFile: string): Approval[] {
  const names = [hooksFile, join(realpathSync(dirname(hooksFile)), basename(hooksFile))];
  return [...config.matchAll(APPROVAL)].flatMap(([table, quote, file = "", event = "", group, index, body = ""]) => {
    if (!names.includes(quote === '"' ? file.replace(/\\(["\\])/g, "$1") : file)) return [];
    const name = event.replace(/(?:^|_)(\w)/g, (_, letter: string) => letter.toUpperCase());
    return { table, body, event: name, group: Number(group), index: Number(index) };
  });
}

function isAt(approval: Approval, { event, group, index }: HookPlace): boolean {
  return approval.event === event && approval.group === group && approval.index === index;
}

export function areApproved(hooksFile: string, places: HookPlace[]): boolean {
  const approvals = listApprovals(readIfPresent(locateConfig(hooksFile)) ?? "", hooksFile).filter(
    ({ body }) => body.includes("trusted_hash") && !/enabled *= *false/.test(body),
  );
  return places.every((place) => approvals.some((approval) => isAt(approval, place)));
}

/** Removes our approvals. A later hook of the user's moves up into our place, so its approval moves with it. */
export function planForgetting(hooksFile: string, places: HookPlace[]): FileEdit[] {
  const target = locateConfig(hooksFile);
  const config = places.length > 0 ? readIfPresent(target) : undefined;
  if (config === undefined) return [];
  const replacements = new Map<string, string>();
  for (const approval of listApprovals(config, hooksFile)) {
    const { table, event, group, index } = approval;
    const ours = places.filter((place) => place.event === event);
    const newGroup = group - ours.filter((place) => place.isAlone && place.group < group).length;
    const newIndex = index - ours.filter((place) => place.group === group && place.index < index).length;
    const moved = table.replace(/:\d+:\d+(?=["']\])/, `:${newGroup}:${newIndex}`);
    if (ours.some((place) => isAt(approval, place))) replacements.set(table, "");
    else if (moved !== table) replacements.set(table, moved);
  }
  if (replacements.size === 0) return [];
  const rest = config.replace(APPROVAL, (table) => replacements.get(table) ?? table);
  const text = rest.includes("[hooks.state.") ? rest : rest.replace(EMPTY_PARENT, "");
  const [removed, added] = [replacements.keys(), replacements.values()].map((tables) => [...tables].join("").trim());
  const purpose = "Codex's record that you approved Tidemark's hooks.";
  return [{ text, change: { action: "edit", target, purpose, removed, added: added || undefined } }];
}
