import { ChangedFiles } from "../conversation/changed-files.ts";
import { type Message, toolCallsOf } from "../conversation/message.ts";
import { maskSecrets } from "../secrets.ts";
import { type LedgerItem, valueToItem } from "./item.ts";

const DELETED = "deleted";
export const REMOVES_FILES = /\b(?:rm|mv) /;
const MAX_COMMAND_CHARS = 10_000;

/** What a shell command did to a path. Without `to`, it deleted it. */
interface Removal {
  path: string;
  to?: string;
}

/** The files that a conversation changed, in the order of their last change, and which of them are gone since. */
export class FileList {
  readonly #files: Map<string, LedgerItem>;
  #changes = new ChangedFiles();
  #removals = new Map<string, Removal[]>();

  constructor(items: readonly LedgerItem[] = []) {
    this.#files = new Map(items.map((item) => [item.text, item]));
  }

  get items(): LedgerItem[] {
    return [...this.#files.values()];
  }

  get awaitsResults(): boolean {
    return this.#changes.awaited.size + this.#removals.size > 0;
  }

  has(path: string): boolean {
    return this.#files.has(path);
  }

  /** Whether a call that would change files has had no result yet. */
  awaits(callId: string): boolean {
    return this.#changes.awaited.has(callId) || this.#removals.has(callId);
  }

  copy(): FileList {
    const copy = new FileList(this.items);
    copy.#changes = new ChangedFiles(this.#changes.awaited);
    copy.#removals = new Map(this.#removals);
    return copy;
  }

  add(message: Message, transcriptId?: string): void {
    const note = (path: string, entryId: string, notes?: string[]): void => {
      const text = this.has(path) ? path : maskSecrets(path);
      this.#files.delete(text);
      this.#files.set(text, { ...valueToItem("file", text, entryId), transcriptId, notes });
    };
    for (const { path, entryId, deleted } of this.#changes.completedBy(message))
      note(path, entryId, deleted ? [DELETED] : undefined);
    if (message.role === "compactionSummary") {
      for (const { path } of message.changes) if (!this.has(path)) note(path, message.entryId);
    }
    for (const { path, to } of this.#removalsCompletedBy(message)) {
      for (const [file, rest] of this.#filesAt(path)) {
        const target = to === undefined ? undefined : placeMoved(file, path, rest, to);
        note(file, message.entryId, [target ? "moved away" : DELETED]);
        if (target) note(target, message.entryId);
      }
    }
  }

  #removalsCompletedBy(message: Message): Removal[] {
    for (const { id, arguments: args } of toolCallsOf(message)) {
      const removals = findRemovals(args.command ?? args.cmd);
      if (removals.length > 0) this.#removals.set(id, removals);
      else this.#removals.delete(id);
    }
    if (message.role === "bashExecution") return message.exitCode ? [] : findRemovals(message.command);
    if (message.role !== "toolResult") return [];
    const removals = this.#removals.get(message.toolCallId) ?? [];
    this.#removals.delete(message.toolCallId);
    return message.isError ? [] : removals;
  }

  /** The files still there that are this path or lie in it, each with what follows the path. */
  #filesAt(path: string): [file: string, rest: string][] {
    const found = this.items.flatMap(({ text, notes }): [string, string][] => {
      const at = notes ? -1 : `/${text}/`.indexOf(`/${path}/`);
      return at < 0 || (at > 0 && path.startsWith("/")) ? [] : [[text, text.slice(at + path.length)]];
    });
    // The folder that a relative path starts from is unknown, so it counts only where it has one meaning.
    const places = new Set(found.map(([file, rest]) => file.slice(0, file.length - rest.length)));
    return places.size === 1 ? found : found.filter(([file, rest]) => file === path + rest);
  }
}

/** A target that ends like a file's name is the file. Otherwise it is a folder to move into. */
function placeMoved(file: string, path: string, rest: string, to: string): string {
  const base = to.startsWith("/") ? "" : file.slice(0, file.length - rest.length - path.length);
  const name = rest === "" && /[^/.]\.\w+$/.test(to) ? "" : `/${path.split("/").at(-1)}`;
  return `${base}${joinPath("", to + name)}${rest}`;
}

/** The plain uses of `rm` and `mv` in a command line. Patterns and variables could mean anything, and are passed over. */
function findRemovals(command: unknown): Removal[] {
  if (typeof command !== "string" || command.length > MAX_COMMAND_CHARS || !REMOVES_FILES.test(command)) return [];
  const removals: Removal[] = [];
  let folder = "";
  // What follows `<<` is a document, and what follows `||` may not have run.
  for (const step of (command.split(/<<|\|\|/)[0] ?? "").match(/(?:"[^"]*"|'[^']*'|\d?>&?\d?|[^;&|\n"'])+/g) ?? []) {
    const words = (step.replace(/\d?>>?\s*\S+/g, "").match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) =>
      word.replace(/^["']|["']$/g, ""),
    );
    const [program, ...args] = words[0] === "git" || words[0] === "sudo" ? words.slice(1) : words;
    if (args.includes("--cached")) continue;
    const paths = args.filter((arg) => !arg.startsWith("-")).map((arg) => joinPath(folder, arg));
    const to = program === "mv" ? paths.pop() : undefined;
    const isPlain = (path: string): boolean => !/[*?$`~{]/.test(path);
    if (program === "cd") folder = paths[0] ?? "~";
    else if (program === "rm" || (to !== undefined && isPlain(to)))
      removals.push(...paths.filter(isPlain).map((path) => ({ path, to })));
  }
  return removals;
}

function joinPath(folder: string, path: string): string {
  const whole = path.startsWith("/") || !folder ? path : `${folder}/${path}`;
  const parts: string[] = [];
  for (const part of whole.split("/")) {
    if (part === ".." && parts.length > 0) parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return (whole.startsWith("/") ? "/" : "") + parts.join("/");
}
