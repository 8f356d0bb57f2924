import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { DatabaseSync, SQLInputValue, StatementSync } from "node:sqlite";
import { pathToFileURL } from "node:url";
import { GatewayError, messageOf } from "../../../contract/errors.ts";
import { isReadOnly } from "../../../files/paths.ts";
import { readFileStamp, statIfPresent } from "../../../files/stamp.ts";

/** An open handle would stand in the way of OpenClaw's repairs and upgrades, so none is kept for long. */
const IDLE_MS = 1000;
const BUSY_PATIENCE_MS = 2000;

interface Handle {
  database: DatabaseSync;
  inode: number | undefined;
  statements: Map<string, StatementSync>;
  idle: NodeJS.Timeout;
}

/** A read-only connection to a database that OpenClaw may be writing. */
export class DatabaseConnection {
  readonly path: string;
  /** Recent commits are only in this file. */
  readonly logPath: string;
  /** Called before an idle handle closes: the last chance to notice a commit that no file's time gave away. */
  onIdle: (() => void) | undefined;
  #handle: Handle | undefined;
  #seen: { files: string; commits: unknown } | undefined;

  constructor(path: string) {
    this.path = path;
    this.logPath = `${path}-wal`;
  }

  /** Whether anything may have been committed since the last call. It opens nothing while the files are at rest. */
  hasChanged(): boolean {
    const seen = this.#seen;
    const files = `${readFileStamp(this.path)} ${readFileStamp(this.logPath)}`;
    if (files === seen?.files && !this.#handle) return false;
    if (this.#handle && this.#handle.inode !== statIfPresent(this.path)?.ino) this.close();
    const commits = this.#attempt(() => this.#prepare("PRAGMA data_version").get()?.data_version);
    this.#seen = { files, commits };
    return files !== seen?.files || commits !== seen.commits;
  }

  /** Makes the next `hasChanged` true. */
  forget(): void {
    this.#seen = undefined;
  }

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.#attempt(() => this.#use(sql).get(...values) as Row | undefined);
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#attempt(() => this.#use(sql).all(...values) as Row[]);
  }

  /** Visits rows until `visit` returns false. */
  each<Row>(sql: string, values: SQLInputValue[], visit: (row: Row) => boolean): void {
    this.#attempt(() => {
      for (const row of this.#use(sql).iterate(...values)) if (!visit(row as Row)) break;
    });
  }

  close(): void {
    clearTimeout(this.#handle?.idle);
    this.#handle?.database.close();
    this.#handle = undefined;
  }

  #use(sql: string): StatementSync {
    this.#handle?.idle.refresh();
    return this.#prepare(sql);
  }

  #prepare(sql: string): StatementSync {
    this.#handle ??= this.#open();
    const { database, statements } = this.#handle;
    const statement = statements.get(sql) ?? database.prepare(sql);
    statements.set(sql, statement);
    return statement;
  }

  #open(): Handle {
    const url = pathToFileURL(this.path);
    // SQLite cannot make its side files in a read-only folder. With no log to miss, it can do without them.
    if (!existsSync(this.logPath) && isReadOnly(dirname(this.path))) url.search = "immutable=1";
    const sqlite = process.getBuiltinModule("node:sqlite");
    const database = new sqlite.DatabaseSync(url, { readOnly: true, timeout: BUSY_PATIENCE_MS });
    const idle = setTimeout(() => {
      this.onIdle?.();
      this.close();
    }, IDLE_MS).unref();
    return { database, inode: statIfPresent(this.path)?.ino, statements: new Map(), idle };
  }

  #attempt<Result>(query: () => Result): Result {
    try {
      return query();
    } catch (error) {
      throw new GatewayError("storage", `${this.path} cannot be read: ${messageOf(error)}.`);
    }
  }
}
