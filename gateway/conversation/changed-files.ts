import { asString } from "../shared/json.ts";
import type { Block, FileChange, Message, ToolCall } from "./message.ts";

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

export function changesOfCalls(blocks: readonly Block[]): FileChange[] {
  return blocks.flatMap((block) =>
    block.type === "toolCall"
      ? filesChangedBy(block).map((path) => ({ path, callId: block.id, deleted: deletes(block, path) || undefined }))
      : [],
  );
}

function deletes({ name, arguments: args }: ToolCall, path: string): boolean {
  const patch = asString(args.input ?? args.patch) ?? "";
  return /^(?:delete|remove)/i.test(name) || `${patch}\n`.includes(`*** Delete File: ${path}\n`);
}

export interface MadeChange extends FileChange {
  /** The message that made the call. */
  entryId: string;
}

/** Follows a conversation, oldest message first. A file counts as changed once its call has succeeded. */
export class ChangedFiles {
  readonly #awaitingResult: Map<string, MadeChange[]>;

  constructor(awaited: ReadonlyMap<string, MadeChange[]> = new Map()) {
    this.#awaitingResult = new Map(awaited);
  }

  /** The changes whose calls have had no result yet, by call id. */
  get awaited(): ReadonlyMap<string, MadeChange[]> {
    return this.#awaitingResult;
  }

  completedBy(message: Message): MadeChange[] {
    if (message.role !== "assistant" && message.role !== "toolResult") return [];
    const changes = message.changes.map((change) => ({ ...change, entryId: message.entryId }));
    if (message.role === "toolResult") {
      const awaited = this.#awaitingResult.get(message.toolCallId) ?? [];
      this.#awaitingResult.delete(message.toolCallId);
      return message.isError ? [] : [...awaited, ...changes];
    }
    // Some providers reuse ids from turn to turn.
    for (const block of message.blocks) if (block.type === "toolCall") this.#awaitingResult.delete(block.id);
    for (const change of changes) {
      if (change.callId === undefined) continue;
      const ofCall = this.#awaitingResult.get(change.callId) ?? [];
      ofCall.push(change);
      this.#awaitingResult.set(change.callId, ofCall);
    }
    return changes.filter(({ callId }) => callId === undefined);
  }
}
