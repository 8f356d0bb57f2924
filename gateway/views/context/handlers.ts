import type { ContextFill, ContextListing, contextMethods } from "../../contract/context.ts";
import type { HandlersOf } from "../../contract/method.ts";
import { textOf } from "../../conversation/message.ts";
import type { ReadOnlyCore } from "../../core.ts";
import type { SessionRow } from "../../home/store/row.ts";
import type { Session } from "../../sessions/sources.ts";
import { sumOf } from "../../shared/units.ts";
import { openTranscriptFile } from "../../sources/open-file.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";
import { excerptOf } from "../../text.ts";
import { breakDownNotes, breakDownTools } from "./fill.ts";
import { measureComposition } from "./gauge.ts";
import { findTranscriptAt } from "./rotations.ts";
import { SystemPrompts } from "./system-prompt.ts";
import type { ContextView } from "./views.ts";

export function contextHandlers({
  sessions,
  contexts,
  meter,
}: Pick<ReadOnlyCore, "sessions" | "meter" | "contexts">): HandlersOf<typeof contextMethods> {
  const prompts = new SystemPrompts(meter);

  async function viewAt(session: Session | undefined, transcript: Transcript, at?: string): Promise<ContextView> {
    return contexts.view(session, session ? await findTranscriptAt(sessions, session, transcript, at) : transcript, at);
  }

  async function list(
    transcript: Transcript,
    session: Session | undefined,
    { at, only, maxChars = Number.POSITIVE_INFINITY }: { at?: string; only?: string; maxChars?: number },
  ): Promise<ContextListing> {
    const { leafId, tokens, tokensSource, messages, window, windowNote, messagesNote } = await viewAt(
      session,
      transcript,
      at,
    );
    const tree = session ? undefined : await transcript.whole();
    return {
      leafId,
      tokens,
      tokensSource,
      window: window ?? null,
      windowNote,
      messagesNote,
      messages: messages
        .filter(({ entryId }) => only === undefined || entryId === only)
        .map((message) => ({
          entryId: message.entryId,
          entryIndex: tree?.get(message.entryId).index,
          role: message.role,
          tokens: message.tokens,
          ...excerptOf(textOf(message), maxChars),
          omitted: message.omitted,
          shortened: message.shortened || undefined,
        })),
      problems: await transcript.problems(),
    };
  }

  async function fill(transcript: Transcript, view: ContextView, row?: SessionRow): Promise<ContextFill> {
    const { system, tools } = measureComposition(view).categories;
    const prompt = await prompts.itemise(transcript, view, system, row);
    return {
      ...breakDownTools(view.messages, (await transcript.header())?.cwd, tools),
      notes: breakDownNotes(view.messages),
      prompt,
      promptRest: Math.max(0, system - sumOf(prompt.map(({ tokens }) => tokens))),
    };
  }

  return {
    async "context.fill"({ at, ...address }) {
      const { session, transcript, current } = await sessions.open(address);
      return fill(transcript, await viewAt(session, transcript, at), current && !at ? session.row : undefined);
    },
    async "context.fillOfFile"({ file, at }) {
      const transcript = await openTranscriptFile(file);
      return fill(transcript, await viewAt(undefined, transcript, at));
    },
    async "context.gauge"({ at, ...address }) {
      const { session, transcript } = await sessions.open(address);
      const view = await viewAt(session, transcript, at);
      return {
        leafId: view.leafId,
        tokens: view.tokens,
        tokensSource: view.tokensSource,
        model: view.model,
        window: view.window ?? null,
        windowNote: view.windowNote,
        messagesNote: view.messagesNote,
        budget: view.limits,
        messageCount: view.messages.filter(({ omitted }) => !omitted).length,
        ...measureComposition(view),
      };
    },
    async "context.messages"(params) {
      const { session, transcript } = await sessions.open(params);
      return list(transcript, session, params);
    },
    "context.file": async (params) => list(await openTranscriptFile(params.file), undefined, params),
    "context.budget": ({ window }) => contexts.limits(window),
  };
}
