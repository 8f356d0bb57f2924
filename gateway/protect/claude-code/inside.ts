import { claudeCode } from "../../sources/claude-code/program.ts";
import { runHook } from "../hooks/hook.ts";

// With one character more, the model would get only a preview and a path.
void runHook({ program: claudeCode, limit: 10_000, writesCompactionFirst: false });
