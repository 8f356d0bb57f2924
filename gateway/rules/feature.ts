import { GatewayError } from "../contract/errors.ts";
import type { Handlers } from "../contract/gateway.ts";
import type { HandlersOf } from "../contract/method.ts";
import type { FormerRule, Rule, RuleList, RuleScope, ruleMethods } from "../contract/rules.ts";
import { type Message, proseOf } from "../conversation/message.ts";
import type { Feature } from "../core.ts";
import { type Choice, isRetired, listKept, resolveChoices } from "../ledger/choices.ts";
import { type LedgerItem, messageToItem, valueToItem } from "../ledger/item.ts";
import { createRewordingFinder, toMaskedFact, typedMessageToItem } from "../ledger/losses.ts";
import { findPresent } from "../ledger/reminders.ts";
import { isInForce, isPossibleRule, type ListedRule, listRules, withRevisions } from "../ledger/rule-list.ts";
import { readHandedRules } from "../ledger/rule-store.ts";
import { isRule } from "../ledger/rules/resolve-rules.ts";
import { toKeptItem } from "../ledger/stored.ts";
import { splitSummary } from "../ledger/summary.ts";
import { cutSentences, normaliseText } from "../ledger/wording.ts";
import { maskSecrets } from "../secrets.ts";
import type { Session } from "../sessions/sources.ts";
import type { Transcript } from "../sources/reader/transcript.ts";
import { readHistory } from "./history.ts";
import { type NotesAndChoices, RuleService, type RuleServiceParts } from "./service.ts";

const MAX_OTHERS = 200;

type RuleHandlers = HandlersOf<typeof ruleMethods> & Pick<Handlers, "transcript.pin" | "compaction.retire">;

export interface Rules extends Feature<keyof RuleHandlers> {
  ruleService: RuleService;
}

/** Lists a session's rules, and takes the user's choices about them. `openFile` opens a transcript outside any home. */
export function createRules(parts: RuleServiceParts, openFile: (file: string) => Promise<Transcript>): Rules {
  const { sessions, meter, closing, now } = parts;
  const ruleService = new RuleService(parts);

  async function listSent(transcript: Transcript, session?: Session): Promise<Message[]> {
    const { messages, compaction } = await meter.measure(transcript);
    const added = session && (await ruleService.additions.findStanding(session, compaction));
    return [...messages.filter(({ omitted }) => !omitted), ...(added ? [added.message] : [])];
  }

  async function find(key: string, id: string): Promise<Found & { key: string }> {
    const session = await sessions.get(key);
    return { ...findItem(await ruleService.read(session), id), key: session.key };
  }

  /** The same wording is the same rule, so adding it twice adds it once. */
  function write(text: string, scope: RuleScope, source?: LedgerItem): Choice {
    const item = { ...valueToItem("rule", maskSecrets(text), source?.entryId), transcriptId: source?.transcriptId };
    return { id: item.id, action: "keep", scope, item: { ...item, time: now() } };
  }

  const handlers: RuleHandlers = {
    async "rules.list"({ key }) {
      const { session, transcript } = await sessions.open({ key });
      const scopes = Object.keys(ruleService.nameScopes(session)) as RuleScope[];
      const [known, sent] = await Promise.all([ruleService.read(session), listSent(transcript, session)]);
      const delivers = ruleService.delivers(session) || (await ruleService.additions.isOn(session));
      const encrypted = await isSummaryEncrypted(transcript, sent);
      return { ...describeRules(known, sent), encrypted, scopes, delivers };
    },
    async "rules.file"({ file }) {
      const transcript = await openFile(file);
      const { notes, choices } = await readHistory(
        { transcript, parentOf: async () => undefined },
        { signal: closing },
      );
      const sent = await listSent(transcript);
      const all = resolveChoices([...readHandedRules(parts.folders.config, notes), ...choices]);
      const described = describeRules({ notes, choices: all }, sent);
      return { ...described, encrypted: await isSummaryEncrypted(transcript, sent), scopes: [], delivers: false };
    },
    async "rules.add"({ key, text, scope }) {
      const choice = write(text, scope);
      await ruleService.choose((await sessions.get(key)).key, [choice]);
      return { id: choice.id };
    },
    async "rules.keep"({ id, text, ...params }) {
      const { key, item, rule, revisions } = await find(params.key, id);
      const scope = params.scope ?? rule?.scope ?? "session";
      const isCorrected = text !== undefined && text !== item.text;
      // A rule that later words ended is stated anew, so that it is again the last word on its subject.
      if (isCorrected || (rule && rule.status !== "in-force")) {
        const choice = write(text ?? item.text, scope, item);
        await ruleService.choose(key, isCorrected ? [{ id, action: "retire", item }, choice] : [choice]);
        return { id: choice.id };
      }
      await ruleService.choose(
        key,
        [{ id, action: "keep", scope, item: toKeptItem(item) }],
        [toKeptItem(item), ...revisions],
      );
      return { id };
    },
    async "rules.release"(params) {
      const { key } = await find(params.key, params.id);
      await ruleService.choose(key, [{ id: params.id, action: "release" }]);
    },
    "rules.retire": ({ key, id }) => handlers["compaction.retire"]({ key, factId: id, retired: true }),
    async "compaction.retire"({ factId: id, retired, ...params }) {
      const { key, item, revisions } = await find(params.key, id);
      if (retired) await ruleService.choose(key, [{ id, action: "retire", item }]);
      else await ruleService.choose(key, [{ id, action: "revive" }], [item, ...revisions]);
    },
    async "transcript.pin"({ entryId: id, pinned, ...address }) {
      const { session, transcript } = await sessions.open(address);
      const { message } = await transcript.get(id);
      if (!pinned) return ruleService.choose(session.key, [{ id, action: "release" }]);
      const item = message && messageToItem(message, transcript.source.transcriptId);
      if (!item?.text || message?.role === "compactionSummary")
        throw new GatewayError("invalid", "Only a message with text can be kept.");
      await ruleService.choose(session.key, [{ id, action: "keep", item }]);
    },
  };
  return { handlers, ruleService };
}

interface Found {
  item: LedgerItem;
  rule?: ListedRule;
  /** What must go with it, since it may change it. */
  revisions: LedgerItem[];
}

/** Any item that a ledger or the list of rules can show. */
function findItem({ notes, choices }: NotesAndChoices, id: string): Found {
  const rules = listRules(notes, choices);
  const rule = rules.find((each) => each.id === id);
  if (rule)
    return { item: rule.item, rule, revisions: [...withRevisions([rule], rules)].slice(1).map(({ item }) => item) };
  const message = notes.messages.get(id.replace(/:rest$/, ""));
  const own = rules.filter((each) => isRule(each) && each.id.startsWith(`${message?.id}:`));
  const typed = message?.text ? typedMessageToItem(message) : undefined;
  const whole = typed && (own.length > 0 ? toKeptItem(typed) : typed);
  const said = typed && typed.id !== id ? { ...typed, id, text: cutSentences(typed.text, own) } : whole;
  const values = [...notes.files.items, ...notes.identifiers.values()];
  const item = choices.get(id)?.item ?? said ?? values.find((each) => each.id === id);
  if (!item)
    throw new GatewayError("not-found", `This session has no rule or item ${id}. List its rules to see their ids.`);
  return { item, revisions: [] };
}

async function isSummaryEncrypted(transcript: Transcript, sent: readonly Message[]): Promise<true | undefined> {
  const summary = sent.find(({ role }) => role === "compactionSummary");
  const entry = summary && (await transcript.get(summary.entryId));
  return (entry?.type === "compaction" && entry.encrypted) || undefined;
}

function describeRules(
  { notes, choices }: NotesAndChoices,
  sent: readonly Message[],
): Pick<RuleList, "rules" | "possible" | "former"> {
  const all = listRules(notes, choices);
  const byId = new Map(all.map((rule) => [rule.id, rule]));
  const inForce = all.filter((rule) => isInForce(rule) && rule.item.kind === "rule");
  const wordings = new Set(inForce.map(({ text }) => normaliseText(text)));
  const ended = all
    .filter((rule) => isRule(rule) && !isInForce(rule) && rule.status !== "withdrawal" && rule.item.kind === "rule")
    .filter(({ text }) => !wordings.has(normaliseText(text)))
    .slice(-MAX_OTHERS);
  const possible = all.filter(isPossibleRule).slice(-MAX_OTHERS);
  const messages = listKept(choices).filter(({ kind }) => kind !== "rule");
  const present = findPresent([...inForce, ...possible, ...ended].map(({ item }) => item).concat(messages), sent);
  const summary = sent.find(({ role }) => role === "compactionSummary");
  const findRewording = createRewordingFinder(summary ? maskSecrets(splitSummary(proseOf(summary)).narrative) : "");

  const describe = (item: LedgerItem): Rule => {
    const { id, text, entryId, transcriptId } = toMaskedFact(item);
    const rule = byId.get(id);
    const { scope = "session", action } = choices.get(id) ?? {};
    const isElsewhere = scope !== "session" && !notes.messages.has(entryId ?? "");
    return {
      ...{ id, text, time: item.time, kind: item.kind === "rule" ? "rule" : "message" },
      ...(isElsewhere ? {} : { entryId, transcriptId }),
      scope: action === "keep" ? scope : "session",
      kept: action === "keep",
      inContext: present.has(item),
      overtaken: (action !== "keep" && rule?.overtaken) || undefined,
      rewordedAs: present.has(item) || item.kind !== "rule" ? undefined : findRewording(text),
      revisions: (rule?.revisedBy ?? []).flatMap((other) =>
        isRetired(choices, other) ? [] : (byId.get(other)?.text ?? []),
      ),
    };
  };
  const end = ({ retired, status }: ListedRule): FormerRule["ended"] => {
    if (retired) return "retired";
    return status === "withdrawn" ? "withdrawn" : "replaced";
  };
  return {
    rules: [...inForce.map(({ item }) => item), ...messages].map(describe),
    possible: possible.map(({ item }) => describe(item)),
    former: ended.map((rule) => ({ ...describe(rule.item), ended: end(rule) })),
  };
}
