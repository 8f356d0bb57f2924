import { STATUS_CODES } from "node:http";
import type { Remedy } from "../contract/remedies.ts";
import { maskSecrets } from "../secrets.ts";
import { formatNumber } from "../shared/format-number.ts";
import { previewOf } from "../text.ts";
import type { Credential } from "./credentials.ts";
import type { ModelFailure } from "./types.ts";

/** What was called, as far as it decides the cure. */
export interface CalledProvider {
  /** Absent for a server that is not saved yet. */
  provider?: string;
  name: string;
  /** Absent when the server was only asked for its models. */
  modelId?: string;
  baseUrl: string;
  /** The address as config has it, with a variable by its name, since its value may be a secret. */
  writtenUrl?: string;
  local: boolean;
  ollama: boolean;
  /** The address is one that the user can get wrong: not a catalogue provider's own. */
  ownAddress: boolean;
  credential: Pick<Credential, "source" | "variable" | "named" | "storedAs">;
  proxy?: string;
}

export interface Advice {
  happened: string;
  step: string;
  remedies: Remedy[];
}

const MAX_QUOTED_CHARS = 400;
const ANOTHER_MODEL: Remedy = { kind: "choose-model" };
const BILLING_PAGES: Record<string, string> = {
  anthropic: "https://console.anthropic.com/settings/billing",
  openai: "https://platform.openai.com/settings/organization/billing",
  openrouter: "https://openrouter.ai/settings/credits",
};
const UNREACHED = /\b(?:ECONNREFUSED|EHOSTUNREACH|ENETUNREACH|ETIMEDOUT|UND_ERR_CONNECT_TIMEOUT|Request timed out)\b/;
/** What the SDKs and Node add to an error, which tells a user nothing or names a flag that they cannot give. */
const BOILERPLATE =
  /^(?:Connection error\.?|fetch failed):? ?|status code \(no body\)|; if the root CA.*--use-system-ca/g;
const UNRESOLVED = /\b(?:ENOTFOUND|EAI_AGAIN)\b/;

const advise = (happened: string, step: string, ...remedies: Remedy[]): Advice => ({ happened, step, remedies });

/** Without the user name, password and query that an address can carry. */
const showAddress = ({ writtenUrl, baseUrl }: CalledProvider): string =>
  (writtenUrl ?? baseUrl).replace(/(?<=\/\/)[^/]*@|\?.*/g, "");

function editServer({ provider, ownAddress }: CalledProvider): Remedy[] {
  return provider && ownAddress ? [{ kind: "edit-server", provider }] : [];
}

function explainAuth({ status }: ModelFailure, { provider, name, modelId, credential }: CalledProvider): Advice {
  const setKey: Remedy[] = provider ? [{ kind: "set-key", name: credential.storedAs ?? provider }] : [];
  if (credential.source === "none") return advise(`${name} asks for a key.`, "Enter one.", ...setKey);
  // A key that config gives is used before a stored one, so entering another would change nothing.
  const inConfig = credential.source === "config" || credential.named;
  const where = credential.variable ? ` in ${credential.variable}` : "";
  const cure = credential.named
    ? "Correct that variable"
    : `Correct the apiKey of ${provider} in the data folder's config`;
  const step = inConfig ? cure : "Enter a valid key";
  if (status === 403 && modelId) {
    const happened = `${name} does not allow the key${where} to use ${modelId}.`;
    return advise(happened, `${step}, or choose another model.`, ...(inConfig ? [] : setKey), ANOTHER_MODEL);
  }
  return advise(`${name} refused the key${where}.`, `${step}.`, ...(inConfig ? [ANOTHER_MODEL] : setKey));
}

function explainQuota({ limit }: ModelFailure, { provider = "", name, ownAddress }: CalledProvider): Advice {
  const url = ownAddress ? undefined : BILLING_PAGES[provider];
  const billing: Remedy[] = url ? [{ kind: "open-link", title: "Add credit", url }] : [];
  const happened = limit
    ? `Your credit with ${name} pays for an answer of only ${formatNumber(limit)} tokens.`
    : `Your credit or allowance with ${name} is used up.`;
  return advise(happened, "Add credit, wait for it to renew, or choose another model.", ...billing, ANOTHER_MODEL);
}

function explainProxy({ proxy }: CalledProvider): Advice {
  const which = proxy && URL.canParse(proxy) ? `The proxy at ${new URL(proxy).host}` : "A proxy";
  return advise(
    `${which} did not pass the request on.`,
    "Check the address, user name and password in HTTPS_PROXY or HTTP_PROXY, or list this host in NO_PROXY. Then start Tidemark again.",
  );
}

function explainUnavailable({ message, status = 0, silentSeconds }: ModelFailure, callee: CalledProvider): Advice {
  const { name, local, ollama, proxy } = callee;
  const address = showAddress(callee);
  if (silentSeconds) {
    const step =
      "Try again, or choose another model. If it is only slow, raise the provider's timeoutSeconds in config.";
    return advise(`Nothing arrived from ${name} for ${silentSeconds} seconds.`, step, ANOTHER_MODEL);
  }
  if (status >= 400)
    return advise(`${name} is overloaded or out of order.`, "Try again soon, or choose another model.", ANOTHER_MODEL);
  if (!UNREACHED.test(message) && !UNRESOLVED.test(message))
    return advise(`The answer from ${name} broke off.`, "Try again, or choose another model.", ANOTHER_MODEL);
  // Behind a proxy, the only host that we dial or look up is the proxy, unless NO_PROXY exempts the server.
  const { hostname, port, protocol } = new URL(callee.baseUrl);
  const namesServer = UNRESOLVED.test(message) ? hostname : `:${port || (protocol === "https:" ? 443 : 80)}`;
  if (proxy && !message.includes(namesServer)) return explainProxy(callee);
  const start = ollama ? "Start Ollama" : "Start the server";
  const check = callee.ownAddress ? "Check the network and the address." : "Check the network.";
  return UNRESOLVED.test(message)
    ? advise(`The host of ${address} was not found.`, check, ...editServer(callee))
    : advise(
        `Nothing answers at ${address}.`,
        local ? `${start}, or correct its address.` : check,
        ...editServer(callee),
      );
}

function explainMissing({ message }: ModelFailure, callee: CalledProvider): Advice {
  const { name, modelId, ollama, ownAddress } = callee;
  if (!modelId || (ownAddress && !/model(?!s\b)/i.test(message) && !message.includes(modelId)))
    return explainWrongAddress(callee);
  const step = ollama ? `Run "ollama pull ${modelId}", or choose another model.` : "Choose another model.";
  return advise(`${name} has no model called ${modelId}.`, step, ANOTHER_MODEL);
}

function explainWrongAddress(callee: CalledProvider): Advice {
  const happened = `No model server was found at ${showAddress(callee)}, though something answers there.`;
  return advise(happened, "Correct the address, which usually ends in /v1.", ...editServer(callee));
}

function chooseAdvice(failure: ModelFailure, callee: CalledProvider): Advice {
  const { name, modelId: model = "The model" } = callee;
  const address = showAddress(callee);
  switch (failure.kind) {
    case "auth":
      return explainAuth(failure, callee);
    case "quota":
      return explainQuota(failure, callee);
    case "unavailable":
      return explainUnavailable(failure, callee);
    case "not-found":
      return explainMissing(failure, callee);
    case "proxy":
      return explainProxy(callee);
    case "certificate":
      return advise(
        `No secure connection could be made to ${address}.`,
        "Check the address and this computer's clock. If your network or server has a certificate of its own, add that to the system's and start Tidemark again.",
        ...editServer(callee),
      );
    case "web-page":
      return advise(
        `A web page answered at ${address}, in place of a model server.`,
        `${callee.ownAddress ? "Check the address. " : ""}If a firewall or a sign-in page is in the way, open the address in a browser to see what it wants.`,
        ...editServer(callee),
      );
    case "memory":
      return advise(
        `${name} has too little memory for ${model}.`,
        "Lower Largest context in Settings, or choose a smaller model.",
        { kind: "model-settings" },
      );
    case "rate-limit":
      return advise(
        `${name} is limiting how often you may ask.`,
        "Wait a little, or choose another model.",
        ANOTHER_MODEL,
      );
    case "request-over-rate":
      return advise(
        `This one request is more than your account with ${name} allows in a minute.`,
        "Compact the conversation, or choose another model.",
        { kind: "compact" },
        ANOTHER_MODEL,
      );
    case "overflow":
      // Whoever sent the request makes it smaller, and says what to do if that fails.
      return advise(`The request is too large for ${model}.`, "", ANOTHER_MODEL);
    case "media":
      return advise(
        `${model} refused an image.`,
        "Send the message without it, or choose another model.",
        ANOTHER_MODEL,
      );
    case "refusal":
      return advise(`${name} declined to answer.`, "Reword the message, or choose another model.", ANOTHER_MODEL);
    case "output-limit":
    case "signature":
    case "no-tools":
    case "invalid-request":
    case "setup":
      return advise(
        `${name} did not accept the request.`,
        "Choose another model. If an earlier message is the cause, compacting takes it out of the request.",
        ANOTHER_MODEL,
        { kind: "compact" },
      );
  }
}

/** The server's or the network's own words, where they add something to the status. */
function quoteDetails({ message, status = 0 }: ModelFailure): string {
  const said = message.replace(BOILERPLATE, "").trim();
  const adds = said !== "" && said.toLowerCase() !== STATUS_CODES[status]?.toLowerCase();
  const parts = [status >= 400 && `HTTP ${status}`, adds && previewOf(maskSecrets(said), MAX_QUOTED_CHARS)];
  const details = parts.filter(Boolean).join(": ");
  return details && ` (${details.replace(/\.$/, "")})`;
}

/** Says what happened, with the provider's own words in brackets, and what would cure it. */
export function explainFailure(failure: ModelFailure, callee: CalledProvider): Advice {
  const advice = chooseAdvice(failure, callee);
  return { ...advice, happened: advice.happened.replace(/\.$/, () => `${quoteDetails(failure)}.`) };
}
