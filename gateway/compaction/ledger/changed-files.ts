import { asString, textIn } from "../../json.ts";
import { isFailedReply, type Message, type ToolCall, toolCallsOf } from "../../transcript/message.ts";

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

export function isChangingTool(name: string): boolean {
  return CHANGES_A_FILE.test(name);
}

/** The files that a call changes if it succeeds. What a shell command changes cannot be known, so it names none. */
export function filesChangedBy({ name, arguments: args }: ToolCall): string[] {
  if (!isChangingTool(name) || args.command === "view") return [];
  const patch = /patch/i.test(name) ? (asString(args.input ?? args.patch) ?? "") : "";
  const patched = Array.from(patch.matchAll(PATCH_HEADER), ([, path]) => path?.trim());
  return [...PATH_ARGUMENTS.map((argument) => asString(args[argument])), ...patched].filter((path): path is string =>
    Boolean(path),
  );
}

export interface FileChange {
  path: string;
  /** The message that made the call. */
  entryId: string;
}

/** Follows a conversation, oldest message first. A file counts as changed once its call has succeeded. */
export class ChangedFiles {
  readonly #awaitingResult: Map<string, FileChange[]>;

  constructor(awaited: ReadonlyMap<string, FileChange[]> = new Map()) {
    this.#awaitingResult = new Map(awaited);
  }

  /** The changes whose calls have had no result yet, by call id. */
  get awaited(): ReadonlyMap<string, FileChange[]> {
    return this.#awaitingResult;
  }

  completedBy(message: Message): FileChange[] {
    const { role, stored, entryId } = message;
    for (const call of isFailedReply(stored) ? [] : toolCallsOf(message)) {
      const changes = filesChangedBy(call).map((path) => ({ path, entryId }));
      if (changes.length > 0) this.#awaitingResult.set(call.id, changes);
      else this.#awaitingResult.delete(call.id);
    }
    if (role !== "toolResult") return [];
    const callId = textIn(stored.toolCallId);
    const changes = this.#awaitingResult.get(callId) ?? [];
    this.#awaitingResult.delete(callId);
    return stored.isError === true ? [] : changes;
  }
}
