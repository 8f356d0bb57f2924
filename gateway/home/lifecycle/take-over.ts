import { randomUUID } from "node:crypto";
import type { Handlers } from "../../contract/gateway.ts";
import type { Core } from "../../core.ts";
import type { Choice } from "../../ledger/choices.ts";
import { readBriefRules } from "../../ledger/summary.ts";
import { markChoice } from "../../rules/marks.ts";
import { handToOwnHome, importText, type OpenHome } from "../../sources/continue.ts";
import { chainEntries, TRANSCRIPT_VERSION } from "../../sources/session-format/stored-entry.ts";

const HANDOFF = "tidemark:handoff";

type HomeHandlers = Pick<Handlers, "home.status" | "sessions.import" | "sessions.patch">;

/** Starts a session from a brief. Its rules are kept, since the user did not type them there and they would not be found. */
export function startFromHandoff(
  core: Pick<Core, "home" | "env" | "folders" | "now">,
  own: HomeHandlers,
  open: OpenHome,
): Handlers["handoff.start"] {
  return async ({ text, title }) => {
    const rules = readBriefRules(text, core.now()).map(
      (item): Choice => ({ id: item.id, action: "keep", item: { ...item, kept: true }, time: item.time }),
    );
    const brief = { type: "custom_message", customType: HANDOFF, content: text, display: true };
    const header = { type: "session", version: TRANSCRIPT_VERSION, id: randomUUID() };
    const lines = [header, ...chainEntries([brief, ...rules.map(markChoice)], null, core.now())];
    const copy = { title, text: lines.map((line) => `${JSON.stringify(line)}\n`).join("") };
    if ((await own["home.status"]({})).unavailable.import) return handToOwnHome(core, open, copy);
    return { home: core.home, key: await importText(core, own, copy) };
  };
}
