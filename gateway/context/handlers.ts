import { budgetFor } from "../config/budget.ts";
import type { ContextListing, contextMethods } from "../contract/context.ts";
import type { HandlersOf } from "../contract/method.ts";
import { textOf } from "../conversation/message.ts";
import type { Core } from "../core.ts";
import { openTranscriptFile } from "../sessions/import.ts";
import type { Session } from "../sessions/sources.ts";
import { windowOf } from "../sessions/window.ts";
import { excerptOf } from "../text.ts";
import type { Transcript } from "../transcript/transcript.ts";
import { compositionOf } from "./gauge.ts";

export function contextHandlers(core: Core): HandlersOf<typeof contextMethods> {
  const { sessions, meter, config } = core;

  async function list(
    transcript: Transcript,
    session: Session | undefined,
    { at, maxChars = Number.POSITIVE_INFINITY }: { at?: string; maxChars?: number },
  ): Promise<ContextListing> {
    const { leafId, tokens, tokensSource, messages, model } = await meter.measure(transcript, at);
    const tree = session ? undefined : await transcript.whole();
    return {
      leafId,
      tokens,
      tokensSource,
      window: (await windowOf(core, session, model)).window ?? null,
      messages: messages.map((message) => ({
        entryId: message.entryId,
        entryIndex: tree?.get(message.entryId).index,
        role: message.role,
        tokens: message.tokens,
        text: excerptOf(textOf(message), maxChars).text,
        omitted: message.omitted,
      })),
      problems: await transcript.problems(),
    };
  }

  return {
    async "context.gauge"({ at, ...address }) {
      const { session, transcript } = await sessions.open(address);
      const context = await meter.measure(transcript, at);
      const { model, window } = await windowOf(core, session, context.model);
      const settings = config.problem("agents.defaults.compaction")
        ? undefined
        : config.get().agents.defaults.compaction;
      return {
        leafId: context.leafId,
        tokens: context.tokens,
        tokensSource: context.tokensSource,
        model,
        window: window ?? null,
        budget: window && settings ? budgetFor(settings, window, context.fixedTokens) : null,
        messageCount: context.messages.length,
        ...compositionOf(context),
      };
    },
    async "context.messages"(params) {
      const { session, transcript } = await sessions.open(params);
      return list(transcript, session, params);
    },
    "context.file": async (params) => list(await openTranscriptFile(params.file), undefined, params),
    "context.budget": async ({ window }) => budgetFor(config.get().agents.defaults.compaction, window),
  };
}
