import { stripControls } from "./output.ts";

export const EXIT_INTERRUPTED = 130;

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** A terminal signals the whole process group, and a launcher in between then passes the same signal on. */
const ECHO_MS = 500;

export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Asks on stderr. Anything but yes is no. */
export async function confirm(question: string): Promise<boolean> {
  const { createInterface } = await import("node:readline/promises");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
    return /^y(es)?$/i.test(
      (await Promise.race([terminal.question(`${stripControls(question)} [y/N] `), closed])).trim(),
    );
  } finally {
    terminal.close();
  }
}

/** Ctrl-C calls `stop`, and a second one exits at once. Returns the function that stops listening. */
export function onInterrupt(stop: () => unknown): () => void {
  let firstAt: number | undefined;
  function interrupted(): void {
    if (firstAt === undefined) {
      firstAt = performance.now();
      // If stopping fails, the work that was to be stopped reports why.
      Promise.resolve(stop()).catch(() => undefined);
    } else if (performance.now() - firstAt > ECHO_MS) process.exit(EXIT_INTERRUPTED);
  }
  for (const signal of STOP_SIGNALS) process.on(signal, interrupted);
  return () => {
    for (const signal of STOP_SIGNALS) process.off(signal, interrupted);
  };
}
