import { GatewayError } from "../../contract/errors.ts";
import { untilAborted } from "../../host/time-slicer.ts";
import { LONGEST_TIMER_MS } from "../../shared/units.ts";

/**
 * Runs work that may hang. It is abandoned at once when `outer` aborts, or when `idleSeconds` pass without a call of
 * `progressed`; whatever it answers after that is ignored.
 */
export async function watchProgress<Result>(
  idleSeconds: number,
  outer: AbortSignal,
  work: (signal: AbortSignal, progressed: () => void) => Promise<Result>,
): Promise<Result> {
  const idle = new AbortController();
  const giveUp = (): void =>
    idle.abort(new GatewayError("model", `The summariser made no progress for ${idleSeconds} s.`));
  const timer = setTimeout(giveUp, Math.min(idleSeconds * 1000, LONGEST_TIMER_MS));
  const signal = AbortSignal.any([outer, idle.signal]);
  let settled = false;
  try {
    return await untilAborted(signal, () => work(signal, () => settled || timer.refresh()));
  } finally {
    clearTimeout(timer);
    settled = true;
  }
}
