import { onTestFinished } from "vitest";
import { gatewayLock, listenAsOpenClaw, type StandIn } from "../../e2e/support/openclaw-stand-in.ts";
import type { TestHome } from "./home.ts";

export { refuse, TOKEN } from "../../e2e/support/openclaw-stand-in.ts";

/** One that lasts as long as the test. */
export async function startStandIn(version?: string): Promise<StandIn> {
  const standIn = await listenAsOpenClaw(version);
  onTestFinished(standIn.close);
  return standIn;
}

/** Returns the lock's path. */
export function writeGatewayLock(home: TestHome, port: number, stateDir = home.path): string {
  return home.write(...gatewayLock(port, stateDir));
}
