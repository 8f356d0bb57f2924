import { asRecord, textIn } from "../../shared/json.ts";
import type { PromptLog } from "../prompt-parts.ts";

/** The rest of what Codex tells the model is in the conversation. */
export const codexPromptLog: PromptLog = {
  marker: '"base_instructions"',
  apply({ type, payload }, { sections }) {
    if (type === "session_meta")
      sections.set("instructions", textIn(asRecord(asRecord(payload).base_instructions).text));
  },
};
