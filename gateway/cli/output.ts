import { stripVTControlCharacters } from "node:util";

/** Control characters other than tab and newline, and the marks that reorder what follows them. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;
/** Those of them that `JSON.stringify` leaves as they are. */
const UNSAFE_IN_JSON = /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

/** Text that cannot drive a terminal, even when it is written in pieces. */
export function stripControls(text: string): string {
  return stripVTControlCharacters(text).replace(UNSAFE, "");
}

/** Part of a line on stdout, as for a streamed reply. */
export function write(text: string): void {
  process.stdout.write(stripControls(text));
}

export function print(text = ""): void {
  write(`${text}\n`);
}

/** A document: exact when redirected, without control characters on a terminal. */
export function writeDocument(text: string): void {
  process.stdout.write(process.stdout.isTTY ? stripControls(text) : text);
}

/** An `indent` of 0 gives one line, for a stream of values. */
export function printJson(value: unknown, indent = 2): void {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  process.stdout.write(`${JSON.stringify(value, null, indent).replace(UNSAFE_IN_JSON, escaped)}\n`);
}

/** A line on stderr: progress, a warning or an error. */
export function warn(text: string): void {
  process.stderr.write(`${stripControls(text)}\n`);
}

/** A reader that leaves early, as `head` does, must not cut short a change that is being made. */
export function tolerateClosedPipes(): void {
  process.stderr.on("error", () => undefined);
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") return;
    warn(`tidemark: The output could not be written: ${error.message}`);
    process.exitCode = 1;
  });
}

export function isOutputOpen(): boolean {
  return process.stdout.writable;
}

/** Writes to a pipe are asynchronous, and `process.exit` would cut them off. */
export async function flushOutput(): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) await new Promise((resolve) => stream.write("", resolve));
}
