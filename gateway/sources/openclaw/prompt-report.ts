import type { SessionRow } from "../../home/store/row.ts";
import { asArray, asNumber, asRecord, textIn } from "../../shared/json.ts";
import { sumOf } from "../../shared/units.ts";

export interface ReportedPart {
  kind: "section" | "file" | "skill" | "tool";
  name: string;
  characters: number;
}

/** The parts of the system prompt of a session's last turn. OpenClaw keeps their lengths, not their text. */
export function readPromptReport({ systemPromptReport, sessionId }: SessionRow): ReportedPart[] {
  const report = asRecord(systemPromptReport);
  if ((report.sessionId ?? sessionId) !== sessionId) return [];
  const list = (kind: ReportedPart["kind"], entries: unknown, ...lengths: string[]): ReportedPart[] =>
    asArray(entries)
      .map(asRecord)
      .map((entry) => ({
        kind,
        name: textIn(entry.name),
        characters: sumOf(lengths.map((length) => asNumber(entry[length]) ?? 0)),
      }));
  const inText = [
    ...list("file", report.injectedWorkspaceFiles, "injectedChars"),
    ...list("skill", asRecord(report.skills).entries, "blockChars"),
  ];
  const rest = (asNumber(asRecord(report.systemPrompt).chars) ?? 0) - sumOf(inText.map(({ characters }) => characters));
  const tools = list("tool", asRecord(report.tools).entries, "summaryChars", "schemaChars");
  return [{ kind: "section", name: "instructions", characters: rest }, ...inText, ...tools];
}
