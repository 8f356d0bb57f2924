import { readdirSync, readFileSync } from "node:fs";
import { constants, getPriority, setPriority } from "node:os";

/**
 * With few cores, long work would otherwise take them from the window. This lowers the calling thread, those that it
 * goes on to start, and those on which V8 compiles and collects garbage for them.
 */
export function yieldCoresToWindow(): void {
  // Only on Linux has a thread a priority of its own. Elsewhere it would be the whole main process's.
  if (process.platform !== "linux") return;
  const priority = Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL);
  setPriority(priority);
  for (const id of readdirSync("/proc/self/task")) {
    try {
      if (readFileSync(`/proc/self/task/${id}/comm`, "utf8").includes("V8Worker")) setPriority(Number(id), priority);
    } catch {
      // The thread has ended since it was listed.
    }
  }
}
