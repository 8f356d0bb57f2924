import { readdir, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { GatewayError } from "../../contract/errors.ts";
import type { Handoff, handoffMethods } from "../../contract/handoff.ts";
import type { HandlersOf } from "../../contract/method.ts";
import type { ReadOnlyCore } from "../../core.ts";
import { makeFolder, replaceFile } from "../../files/durable.ts";
import { shortHash } from "../../files/short-hash.ts";
import { statIfPresent } from "../../files/stamp.ts";
import { resolveChoices } from "../../ledger/choices.ts";
import { writeHandoffRemark } from "../../ledger/handoff.ts";
import { encodeChoices, locateHandoffRules, readHandedRules } from "../../ledger/rule-store.ts";
import { readBriefRules } from "../../ledger/summary.ts";
import { readHistory } from "../../rules/history.ts";
import type { RuleService } from "../../rules/service.ts";
import { DAY } from "../../shared/units.ts";
import { openTranscriptFile } from "../../sources/open-file.ts";
import { PROGRAMS } from "../../sources/programs.ts";
import { writeCommand } from "../../sources/shell-command.ts";
import type { BriefRequest } from "./brief.ts";

const KEPT_MS = 30 * DAY;

type HandoffCore = Pick<ReadOnlyCore, "folders" | "now" | "closing" | "sessions" | "listing" | "meter">;

export function handoffHandlers(
  core: HandoffCore,
  ruleService: RuleService,
): Omit<HandlersOf<typeof handoffMethods>, "handoff.start"> {
  const { sessions, listing, folders, closing, now } = core;

  async function write(request: BriefRequest, project: string | undefined): Promise<Handoff> {
    if (request.notes.messages.size === 0 && (await request.transcript.query((tree) => tree.leafId)) === null)
      throw new GatewayError(
        "nothing-to-do",
        "Nothing has been said in this session, so there is nothing to hand off.",
      );
    const { writeBrief } = await import("./brief.ts");
    return { ...(await writeBrief(core, request)), project, programs: PROGRAMS.map(({ id, name }) => ({ id, name })) };
  }

  /** Named after its text, so that a command which was copied earlier still finds what it was made for. */
  async function save(id: string, text: string): Promise<string> {
    const folder = join(folders.config, "handoffs");
    await makeFolder(folder);
    for (const path of (await readdir(folder)).map((name) => join(folder, name)))
      if ((statIfPresent(path)?.mtimeMs ?? now()) < now() - KEPT_MS) await rm(path, { force: true });
    const file = join(folder, `${id}.md`);
    await replaceFile(file, text);
    return file;
  }

  /** They are in force but not kept, so the user can change them in the new session just by saying so. */
  async function saveRules(id: string, text: string): Promise<void> {
    const file = locateHandoffRules(folders.config, id);
    // Their times must stay before whatever was said in a session that has already started from them.
    if (statIfPresent(file)) return;
    const rules = readBriefRules(text, now());
    await makeFolder(dirname(file));
    await replaceFile(file, encodeChoices(rules.map((item) => ({ id: item.id, action: "release", item }))));
  }

  return {
    async "handoff.write"({ key, tokens }) {
      const { session, transcript } = await sessions.open({ key });
      const { title, project } = await listing.summaryOf(session);
      return write({ ...(await ruleService.read(session, { budget: tokens })), transcript, title, tokens }, project);
    },
    async "handoff.file"({ file, tokens }) {
      const transcript = await openTranscriptFile(file);
      const place = { transcript, parentOf: async () => undefined };
      const { notes, choices } = await readHistory(place, { signal: closing, budget: tokens });
      const all = resolveChoices([...readHandedRules(folders.config, notes), ...choices]);
      const request = { notes, choices: all, transcript, title: basename(file), tokens };
      const cwd = (await transcript.header())?.cwd;
      return write(request, cwd && statIfPresent(cwd) ? cwd : undefined);
    },
    async "handoff.command"({ program: id, text, project }) {
      const program = PROGRAMS.find((each) => each.id === id.toLowerCase());
      if (!program) {
        const choices = PROGRAMS.map((each) => each.id).join(", ");
        throw new GatewayError("not-found", `There is no program ${id}. Choices: ${choices}.`);
      }
      const briefId = shortHash(text, 12);
      const file = await save(briefId, text);
      await saveRules(briefId, text);
      return { file, command: writeCommand(project, program.handoffCommand(file, writeHandoffRemark(briefId))) };
    },
  };
}
