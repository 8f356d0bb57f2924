import bytes from "bytes";
import type { Cleanup, CleanupItem, Diagnosis, StorageUsage, TrashItem } from "../contract/maintenance.ts";
import { formatCount } from "../shared/format-number.ts";
import { sumOf } from "../shared/units.ts";
import { formatAge, formatTable, oneLine } from "./format.ts";

export function formatBytes(count: number): string {
  return bytes(count, { unitSeparator: " ", decimalPlaces: 1 }) ?? "";
}

export function describeCleanup({ items, skipped, reports }: Cleanup): string {
  const applied = reports.some((report) => report.applied);
  const section = (heading: string, listed: CleanupItem[]): string[] => {
    if (listed.length === 0) return [];
    const total = formatBytes(sumOf(listed.map(({ bytes }) => bytes)));
    const rows = listed.map((item) => [item.key ?? item.title, formatBytes(item.bytes), item.reason]);
    return [
      `${heading}: ${formatCount(listed.length, "item")}, ${total}\n${formatTable(rows, [1]).replace(/^/gm, "  ")}`,
    ];
  };
  const only = (action: CleanupItem["action"]): CleanupItem[] => items.filter((item) => item.action === action);
  const sections = [
    ...section(applied ? "Moved to the Trash" : "Would move to the Trash", only("trash")),
    ...section(applied ? "Erased from the Trash" : "Would erase from the Trash", only("erase")),
    ...section("Left alone, having changed meanwhile", skipped),
  ];
  if (sections.length === 0) sections.push("Nothing to clean up.");
  else if (!applied) sections.push("Nothing was changed. `tidemark sessions cleanup --enforce` does this.");
  for (const { agentId, diskBudget: disk } of reports) {
    if (!disk || disk.totalBytesAfter <= disk.maxBytes) continue;
    sections.push(
      `Agent ${agentId} stays over its disk limit, with ${formatBytes(disk.totalBytesAfter)} that is kept.`,
    );
  }
  return sections.join("\n\n");
}

export function describeTrash(items: TrashItem[]): string {
  if (items.length === 0) return "The Trash is empty.";
  const rows = items.map((item) => [
    item.id,
    item.key ?? item.title,
    formatAge(Date.now() - item.deletedAt),
    formatBytes(item.bytes),
    item.reason,
  ]);
  return formatTable([["ID", "KEY OR FILE", "REMOVED", "SIZE", "REASON"], ...rows], [3]);
}

export function describeUsage(usage: StorageUsage): string {
  const kinds = Object.entries(usage.kinds).filter(([, size]) => size > 0);
  const tables = [
    [["AGENT", "SIZE"], ...usage.agents.map((agent) => [agent.id, formatBytes(agent.bytes)])],
    [["KIND", "SIZE"], ...kinds.map(([kind, size]) => [kind, formatBytes(size)])],
    [
      ["SESSION", "SIZE", "TITLE"],
      ...usage.sessions.map((one) => [one.key, formatBytes(one.bytes), oneLine(one.title, 48)]),
    ],
  ];
  const filled = tables.filter((rows) => rows.length > 1).map((rows) => formatTable(rows, [1]));
  return [`${formatBytes(usage.bytes)} in all`, ...filled].join("\n\n");
}

export function describeDiagnosis({ findings, sessionCount }: Diagnosis): string {
  const lines = findings.map(({ severity, fixed, key, path, message }) => {
    const place = message.includes(path) ? "" : `\n         ${path}`;
    return `${(fixed ? "fixed" : severity).padEnd(8)} ${key ? `${key}: ` : ""}${message}${place}`;
  });
  const left = findings.filter(({ fixed }) => !fixed);
  const fixable = left.filter((finding) => finding.fixable).length;
  const verdict = left.length === 0 ? "nothing is wrong" : formatCount(left.length, "finding");
  const advice = fixable > 0 ? ` \`tidemark doctor --fix\` puts ${fixable} right, and loses nothing.` : "";
  return [...lines, `Checked ${formatCount(sessionCount, "session")}: ${verdict}.${advice}`].join("\n");
}
