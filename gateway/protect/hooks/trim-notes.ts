import { Notes, type TypedMessage } from "../../ledger/notes.ts";
import { isInForce, listRules } from "../../ledger/rule-list.ts";
import { chooseRules } from "../../ledger/rules/choose-rules.ts";
import { sumOf } from "../../shared/units.ts";

/** The most that a ledger holds is about 250. */
const STATEMENTS = { most: 1000, afterTrimming: 600 };
const MAX_FILES = 400;

/** Keeps what a later ledger could use, so that a hook's work does not grow with its session. */
export function trimNotes(notes: Notes): Notes {
  const { messages, progress, files, handoffs } = notes.toJSON();
  let { leftOut } = notes;
  let best: Set<string> | undefined;
  if (sumOf(messages.map(({ statements }) => statements.length)) > STATEMENTS.most) {
    const rules = listRules(notes, new Map());
    const ids = new Set(chooseRules(rules, STATEMENTS.afterTrimming, () => 1).map(({ id }) => id));
    leftOut += rules.filter((rule) => isInForce(rule) && !ids.has(rule.id)).length;
    best = ids;
  }
  // No old request is ever quoted, so of a message only its statements are needed.
  const needed = messages.flatMap((message): TypedMessage | [] => {
    const { id, time, turn } = message;
    const statements = message.statements.filter(({ start }) => best?.has(`${id}:${start}`) ?? true);
    if (progress.requests.includes(id) || message === messages.at(-1)) return { ...message, statements };
    return statements.length > 0 ? { id, time, turn, statements, text: "" } : [];
  });
  return new Notes({ messages: needed, progress, files: files.slice(-MAX_FILES), leftOut, handoffs });
}
