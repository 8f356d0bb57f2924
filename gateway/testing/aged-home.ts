import { readdirSync, readFileSync, utimesSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { SessionRow } from "../home/store/row.ts";
import { DAY } from "../shared/units.ts";
import { user } from "./entries.ts";
import { TestHome, transcriptText } from "./home.ts";

/** A home whose sessions and files have an age in days. A session's id is its name. */
export class AgedHome extends TestHome {
  constructor(maintenance: object = {}) {
    super({ session: { maintenance } });
  }

  add(name: string, days: number, fields: Partial<SessionRow> = {}): string {
    const row = { sessionId: name.replaceAll(":", "-"), updatedAt: Date.now() - days * DAY, ...fields };
    return this.addSession(`agent:main:${name}`, [user(`In ${name}`)], row);
  }

  addFile(name: string, days: number, content = transcriptText([user(name)])): string {
    const path = this.write(`agents/main/sessions/${name}`, content);
    const time = new Date(Date.now() - days * DAY);
    utimesSync(path, time, time);
    return path;
  }

  addFork(name: string, parent: string, days: number): void {
    this.add(name, days);
    const header = JSON.stringify({ type: "session", version: 3, id: name, parentSession: `/elsewhere/${parent}` });
    this.addFile(`${name.replaceAll(":", "-")}.jsonl`, days, `${header}\n`);
  }

  names(): string[] {
    return Object.keys(this.rows()).map((key) => key.replace("agent:main:", ""));
  }

  files(): string[] {
    return readdirSync(dirname(this.storePath()))
      .filter((name) => name !== "sessions.json")
      .sort();
  }

  /** Every file's text by its path. */
  snapshot(folder = this.path): Record<string, string> {
    const found = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const paths = found.map(({ parentPath, name }) => join(parentPath, name));
    return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, "utf8")]));
  }
}

export function resetName(sessionId: string, days: number): string {
  return `${sessionId}.jsonl.reset.${new Date(Date.now() - days * DAY).toISOString().replaceAll(":", "-")}`;
}
