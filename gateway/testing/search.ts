import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { GatewayClient } from "../contract/gateway.ts";
import { chainEntries, type NewEntry } from "../sources/session-format/stored-entry.ts";
import type { TestHome } from "./home.ts";

export const KEY = "agent:main:main";
export const SECRET = `sk-${"a1b2c3".repeat(6)}`;

/** The ids of the entries found, sorted. */
export async function idsFound(gateway: GatewayClient, text: string): Promise<string[]> {
  return (await gateway.call("search.query", { text })).hits.map(({ entryId }) => entryId).sort();
}

export function linesOf(entries: NewEntry[], parentId: string | null = null): string {
  return chainEntries(entries, parentId, Date.now())
    .map((entry) => `${JSON.stringify(entry)}\n`)
    .join("");
}

export function appendTo(file: string, parentId: string, ...entries: NewEntry[]): void {
  appendFileSync(file, linesOf(entries, parentId));
}

/** The database first, then its side files. */
export function indexFiles(home: TestHome): string[] {
  const folder = join(home.root, "user", "cache", "search");
  return readdirSync(folder)
    .sort()
    .map((name) => join(folder, name));
}
