import { GatewayError, type TrustRequest } from "../../gateway/contract/errors.ts";
import type { GatewayClient } from "../../gateway/contract/gateway.ts";
import { confirm } from "../ui/dialog-host.tsx";

const QUESTIONS: Record<TrustRequest["kind"], string> = {
  key: "Send your key to this address?",
  workspace: "Let the agent use this folder?",
  plugin: "Run this plugin?",
  store: "Change the files in this folder?",
};

/** Asks the user when a call needs their trust, then repeats the call. Calls that need the same thing share a question. */
export function askingForTrust(gateway: GatewayClient): GatewayClient {
  const questions = new Map<string, Promise<void>>();

  async function ask(trust: TrustRequest, reason: string): Promise<void> {
    const question = { title: QUESTIONS[trust.kind], description: reason, detail: trust.subject, action: "Allow" };
    if (!(await confirm(question))) throw new GatewayError("cancelled", `${trust.subject} was not allowed.`);
    await gateway.call("home.trust", trust);
  }

  const client: GatewayClient = {
    subscribe: (listener) => gateway.subscribe(listener),
    async call(method, params) {
      try {
        return await gateway.call(method, params);
      } catch (error) {
        if (!(error instanceof GatewayError) || !error.details.trust) throw error;
        const id = JSON.stringify(error.details.trust);
        const answer = questions.get(id) ?? ask(error.details.trust, error.message).finally(() => questions.delete(id));
        questions.set(id, answer);
        await answer;
        return client.call(method, params);
      }
    },
  };
  return client;
}
