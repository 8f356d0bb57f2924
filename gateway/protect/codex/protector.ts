import { codex } from "../../sources/codex/program.ts";
import { protectByHooks } from "../hooks/protector.ts";
import type { Protector, ProtectorEnvironment } from "../protector.ts";
import { areApproved, planForgetting } from "./approvals.ts";

const APPROVE =
  'Codex runs a hook only once you have approved it. Start codex, and at "Hooks need review" trust the three of Tidemark. You can also type /hooks there.';

export function protectCodex(surroundings: ProtectorEnvironment): Protector {
  return protectByHooks(
    {
      program: codex,
      fileName: "hooks.json",
      // Otherwise Codex cuts the middle out of a text of over 2,500 tokens.
      fields: { additionalContextLimit: 0 },
      notes: [APPROVE],
      findAction: (file, _settings, places) => (areApproved(file, places) ? undefined : APPROVE),
      planCleanUp: planForgetting,
    },
    surroundings,
  );
}
