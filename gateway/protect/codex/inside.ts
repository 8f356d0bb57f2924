import { codexFiles } from "../../sources/codex/files.ts";
import { runHook } from "../hooks/hook.ts";

// Our entry in hooks.json lifts Codex's own limit, so this one only keeps the ledger to a fair share.
void runHook({ program: codexFiles, limit: 16_000, writesCompactionFirst: true });
