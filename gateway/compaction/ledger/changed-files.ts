import { asString } from "../../json.ts";
import type { ToolCall } from "../../transcript/message.ts";

const CHANGES_A_FILE =
  /^(?:(?:multi|notebook)?_?edit|write|append|create|delete|remove|move|rename)(?:_?file)?$|^(?:file_(?:write|edit)|str_replace\w*|search_replace|apply_?patch)$/i;
const PATH_ARGUMENTS = [
  "path",
  "file_path",
  "filePath",
  "file",
  "filename",
  "notebook_path",
  "target_file",
  "source",
  "destination",
];
const PATCH_HEADER = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

/** The files that a call changes if it succeeds. What a shell command changes cannot be known, so it names none. */
export function filesChangedBy({ name, arguments: args }: ToolCall): string[] {
  if (!CHANGES_A_FILE.test(name) || args.command === "view") return [];
  const patch = /patch/i.test(name) ? (asString(args.input ?? args.patch) ?? "") : "";
  const patched = Array.from(patch.matchAll(PATCH_HEADER), ([, path]) => path?.trim());
  return [...PATH_ARGUMENTS.map((argument) => asString(args[argument])), ...patched].filter((path): path is string =>
    Boolean(path),
  );
}
