import { appendFileSync, mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Logger } from "pino";
import { statIfPresent } from "../files/stamp.ts";
import { maskSecrets } from "../secrets.ts";
import { homeId, type UserFolders } from "./user-folders.ts";

const ROTATE_BYTES = 5 * 2 ** 20;

/** Facts about what happened: keys, counts, codes. Never message text. */
export type LogFields = Record<string, string | number | boolean | null | undefined>;

/** The log of a home, as JSON lines. When full it becomes `<name>.1`, replacing the one before. */
export function logFile(folders: UserFolders, home: string): string {
  return join(folders.log, `${homeId(home)}.log`);
}

export class Log {
  readonly #path: string;
  #logger: Promise<Logger> | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  info(message: string, fields: LogFields = {}): void {
    this.#write("info", message, fields);
  }

  warn(message: string, fields: LogFields = {}): void {
    this.#write("warn", message, fields);
  }

  error(message: string, fields: LogFields = {}): void {
    this.#write("error", message, fields);
  }

  async flush(): Promise<void> {
    await this.#logger;
  }

  #write(level: "info" | "warn" | "error", message: string, fields: LogFields): void {
    this.#logger ??= import("pino").then(({ default: pino }) =>
      pino(
        {
          base: { pid: process.pid },
          timestamp: pino.stdTimeFunctions.isoTime,
          formatters: { level: (name) => ({ level: name }) },
        },
        { write: (line) => this.#append(line) },
      ),
    );
    const masked = Object.entries(fields).map(([name, value]) => [
      name,
      typeof value === "string" ? maskSecrets(value) : value,
    ]);
    void this.#logger.then((logger) => logger[level](Object.fromEntries(masked), maskSecrets(message)));
  }

  #append(line: string): void {
    try {
      const size = statIfPresent(this.#path)?.size;
      if (size === undefined) mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
      else if (size > ROTATE_BYTES) renameSync(this.#path, `${this.#path}.1`);
      appendFileSync(this.#path, line, { mode: 0o600 });
    } catch {
      // A log that cannot be written must not fail the work that it describes.
    }
  }
}
