import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import pLimit from "p-limit";
import type { WebhookView } from "../../contract/automation.ts";
import { messageOf } from "../../contract/errors.ts";
import { hasCode } from "../../files/errors.ts";
import { readSecret } from "../../models/credentials.ts";
import { MIN_TOKEN_LENGTH } from "../../server/same-secret.ts";
import type { Approvals } from "./approvals.ts";
import type { AutomationCore } from "./tasks.ts";
import { type Route, WEBHOOK_ID } from "./webhook-routes.ts";

const DEFAULT_PORT = 18_795;

/** Keeps the webhook's server in step with the settings. */
export class Webhook {
  readonly #core: AutomationCore;
  readonly #approvals: Approvals;
  readonly #routes: Map<string, Route>;
  readonly #queue = pLimit(1);
  #open: { server: Server; port: number; token: string } | undefined;
  #view: WebhookView = { id: WEBHOOK_ID, enabled: false, needsApproval: false };

  constructor(core: AutomationCore, approvals: Approvals, routes: Map<string, Route>) {
    this.#core = core;
    this.#approvals = approvals;
    this.#routes = routes;
  }

  reconcile(): Promise<WebhookView> {
    return this.#queue(async () => {
      const view = await this.#reconcile();
      if (JSON.stringify(view) !== JSON.stringify(this.#view)) this.#core.events.emit({ type: "automation.changed" });
      this.#view = view;
      return view;
    });
  }

  async #reconcile(): Promise<WebhookView> {
    const { config, ownership, resident, closing, now } = this.#core;
    const { enabled, port = DEFAULT_PORT, token: written } = config.forBrowsing().hooks;
    const token = readSecret(written, config.variables()).value?.trim() ?? "";
    const view = { id: WEBHOOK_ID, enabled, needsApproval: enabled && !this.#approvals.has(WEBHOOK_ID) };
    const weak = token.length < MIN_TOKEN_LENGTH && `It needs a token of at least ${MIN_TOKEN_LENGTH} characters.`;
    const problem = enabled ? weak || ownership.obstacle() : undefined;
    const wanted = enabled && !problem && !view.needsApproval && resident && !closing.aborted;
    if (this.#open && !(wanted && this.#open.port === port && this.#open.token === token)) {
      this.#open.server.close().closeAllConnections();
      this.#open = undefined;
    }
    if (!wanted) return { ...view, problem };
    try {
      const { listenForWebhooks } = await import("./webhook-server.ts");
      this.#open ??= { port, token, server: await listenForWebhooks({ port, token, routes: this.#routes, now }) };
      return { ...view, url: `http://127.0.0.1:${(this.#open.server.address() as AddressInfo).port}/hooks` };
    } catch (error) {
      return { ...view, problem: hasCode(error, "EADDRINUSE") ? `Port ${port} is in use.` : messageOf(error) };
    }
  }
}
