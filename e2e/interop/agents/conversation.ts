import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";

const PATIENCE_MS = 120_000;

// biome-ignore lint/suspicious/noExplicitAny: tests look into a program's JSON freely.
export type Json = any;

/** A running program that takes and prints one JSON value a line. */
export class Conversation {
  readonly received: Json[] = [];
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #news = new EventEmitter().setMaxListeners(0);
  readonly #closed: Promise<void>;
  #hasEnded = false;
  #errors = "";

  constructor(child: ChildProcessWithoutNullStreams) {
    this.#child = child;
    child.stderr.on("data", (chunk) => (this.#errors += chunk));
    child.stdin.on("error", (error) => (this.#errors += error.message));
    createInterface(child.stdout).on("line", (line) => {
      if (line.startsWith("{")) this.received.push(JSON.parse(line));
      this.#news.emit("news");
    });
    this.#closed = once(child, "close").then(() => {
      this.#hasEnded = true;
      this.#news.emit("news");
    });
  }

  write(value: Json): void {
    this.#child.stdin.write(`${JSON.stringify(value)}\n`);
  }

  /** The first match among what the program prints from now on. */
  async next(matches: (value: Json) => boolean): Promise<Json> {
    const from = this.received.length;
    const signal = AbortSignal.timeout(PATIENCE_MS);
    for (;;) {
      const found = this.received.slice(from).find(matches);
      if (found) return found;
      if (this.#hasEnded || signal.aborted) {
        const last = JSON.stringify(this.received.slice(-4)).slice(-3000);
        throw new Error(`The program ${this.#hasEnded ? "ended" : "did not answer"}.\n${this.#errors}\n${last}`);
      }
      await once(this.#news, "news", { signal }).catch(() => undefined);
    }
  }

  /** Closes the program's input, as quitting does, or kills it. */
  async end(signal?: NodeJS.Signals): Promise<void> {
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), 20_000);
    if (signal) this.#child.kill(signal);
    else this.#child.stdin.end();
    await this.#closed;
    clearTimeout(timer);
  }
}
