import { GatewayError, type TrustRequest } from "../contract/errors.ts";
import type { GatewayClient } from "../contract/gateway.ts";
import { canAsk, confirm } from "./terminal.ts";

/** Calls that ask, when the home's config needs the user's consent, and then go on. `granted` is `--trust`. */
export function askingForTrust(gateway: GatewayClient, granted: boolean): GatewayClient["call"] {
  const trusted = new Set<string>();

  async function obtain(trust: TrustRequest, reason: string): Promise<void> {
    if (!granted && !canAsk()) throw new GatewayError("needs-trust", `${reason}\nTo allow it, pass --trust.`);
    if (!granted && !(await confirm(`${reason}\nAllow it for this data folder?`))) {
      throw new GatewayError("needs-trust", "Not allowed, so nothing was sent or changed.");
    }
    await gateway.call("home.trust", trust);
    trusted.add(JSON.stringify(trust));
  }

  return async (method, params) => {
    for (;;) {
      try {
        return await gateway.call(method, params);
      } catch (error) {
        if (!(error instanceof GatewayError)) throw error;
        const { trust } = error.details;
        if (!trust || trusted.has(JSON.stringify(trust))) throw error;
        await obtain(trust, error.message);
      }
    }
  };
}
