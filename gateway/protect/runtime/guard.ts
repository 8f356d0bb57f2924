import { messageOf } from "../../contract/errors.ts";
import type { ProtectionRun } from "../../contract/protect.ts";
import { maskSecrets } from "../../secrets.ts";
import { recordRun } from "./evidence.ts";

export const PATIENCE_MS = 2000;

/** What a run gives the model. */
export type Injection = Pick<ProtectionRun, "text" | "rules" | "leftOut"> &
  Partial<Pick<ProtectionRun, "occasion" | "compactionId">>;

export const NOTHING: Injection = { text: "", rules: [], leftOut: 0 };

/**
 * Runs work for a host, and records how it went. It never throws, and gives undefined after an error or two seconds.
 * Work that is late is not stopped, so it can have its result ready for the next run. It must yield now and then.
 */
export async function runGuarded(
  folder: string,
  about: Pick<ProtectionRun, "key" | "occasion">,
  work: () => Promise<Injection>,
  patienceMs = PATIENCE_MS,
): Promise<Injection | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_resolve, reject) => {
    timer = setTimeout(() => reject(new Error("It was not done within two seconds.")), patienceMs);
  });
  let delivery: Injection | undefined;
  let error: string | undefined;
  try {
    delivery = await Promise.race([work(), late]);
  } catch (thrown) {
    error = maskSecrets(messageOf(thrown));
  }
  clearTimeout(timer);
  try {
    recordRun(folder, { time: Date.now(), ...about, ...(delivery ?? NOTHING), error });
  } catch {
    // With a full disk there is no evidence, but the model should still have its rules.
  }
  return delivery;
}
