import { readAffordableOutput, readOutputCap, readOverflowSizes, readRateSizes, readWait } from "./error-sizes.ts";
import type { ModelFailure } from "./types.ts";

export interface ProviderError {
  message: string;
  status?: number | null;
  headers?: Record<string, string>;
}

const MAX_ERROR_LENGTH = 4000;

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map((pattern) => pattern.source).join("|"));

const EXCESS =
  /exceed|too (?:long|large|big|many|much)|overflow|(?:long|larg|great|bigg|high)er than|more than|over the|beyond|above|must (?:be|have) (?:less|at most|<)|not (?:enough|fit)|(?:cannot|can't|n't) fit|reached|\bfull\b|out of (?:room|range)|reduce|shorten|\d\)? (?:tokens )?>=? |should be (?:\[|<|less|at most)|超[过出過長长限]|[过過太][长長]/;
const WINDOW =
  /context (?:length|window|size|limit|overflow)|(?:max(?:imum)?|model'?s?|available) (?:context|prompt|input|sequence|seq|model len)|\bn ctx\b|上下文/;
const PROMPT =
  /\b(?:prompt|inputs?|messages?|conversation|history|context|request|payload|sequence|text|tokens?)\b|输入|輸入|提示/;
const PROMPT_SIZE = anyOf(
  /\btokens?\b|长度|長度|[过過太超][长長]/,
  /(?:length|size) of (?:the |your )?(?:prompt|input|messages)/,
  /\b(?:prompt|inputs?|messages?|conversation|history|context|request|text|content)\b.{0,40}(?:length|size|too (?:long|large|big)|characters)/,
);
const OUTPUT_ALLOWANCE = /\bmax(?:imum)? ?(?:output|completion|new)? ?tokens\b|output tokens?|num predict/;
const NAMES_INPUT = /\b(?:prompt|inputs?|messages|total|conversation|tokens in (?:the )?request)\b/;
const BYTES =
  /(?:request|payload|entity|body|content) (?:size |is |was )*too large|(?:payload|body|request) size|\bbytes\b|\d ?[mk]i?b\b/;
const MEDIA = /\b(?:images?|videos?|audio|pdf|pixels|attachments?|media)\b/;
/** A limit on one field or list of the request, which a shorter history would not meet. */
const FIELD_LIMIT =
  /\btools?(?:\[|\.\d| name| description)|\b(?:id|name|description|stop|metadata[.\w]*)['"`]?: |(?:too many|number of) (?:tools|functions)|file size|schema|cache control|budget tokens/;

const SHORT_PERIOD = /per[ -](?:min|sec)|\b[tr]pm\b|\b[io]tpm\b|\bqps\b|tokens\/min/;
const LONG_PERIOD = /per[ -](?:day|week|month|hour)|\b[tr]pd\b|daily|weekly|monthly|\d-hour|usage limit/;
const RATE =
  /rate ?limit|too many requests|throttl|resource (?:has been )?exhausted|please wait|retry after|slow down|concurren|限流|频率/;
const CREDIT =
  /quota|billing|credits?\b|balance|payment|afford|spend(?:ing)? limit|budget (?:has been )?exceeded|paid account|extra usage|limit.{0,30}(?:api key|your (?:account|plan))|余额|额度/;
const AUTH =
  /api key|unauthori[sz]ed|authenticat|permission|forbidden|credential|access denied|token.{0,20}expired|invalid token/;
const UNAVAILABLE =
  /overload|unavailable|timed? ?out|deadline|cancel|connection|econn|enotfound|eai again|fetch failed|network|socket|terminated|stream ended|(?:internal|server|api) error|try again|crash|capacity|loading model/;
/** As Ollama, llama.cpp, vLLM and OpenRouter put it. */
const NO_TOOLS = /does not support tools|tools param requires|tool choice requires|found that support tool use/;
const CERTIFICATE = /certificate|\bcert\b|err (?:ssl|tls)|wrong version number|\beproto\b/;
const PROXY = /proxy (?:response|authentication|connection)|proxy's address|invalid url protocol/;
const MEMORY = /requires more system memory|out of memory|unable to allocate|cuda ?malloc failed/;
const WEB_PAGE = /^\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body)/i;
const REFUSAL = /content (?:filter|policy|management)|refus(?:al|ed to)|safety|moderation|stopped with: sensitive/;

/** Lower case, with codes spelled as words, digits ungrouped, and links and ids gone. */
function toPlainWords(text: string): string {
  return text
    .replace(/https?:\/\/\S+|request[ _-]?id["':=\s]+[\w-]+/gi, " ")
    .replace(/\\u003e/g, ">")
    .replace(/\\[n"]/g, " ")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/(?<=\d)[,_](?=\d{3}\b)/g, "")
    .replace(/[_\s]+/g, " ")
    .toLowerCase();
}

/** Providers and proxies wrap the sentence meant for people in JSON, sometimes twice. */
function unwrapMessage(text: string): string {
  const inner = [
    ...text.matchAll(/"(?:message|raw|detail|error)"\s*:\s*("(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-f]{4})+")/giu),
  ]
    .map((match): string => JSON.parse(match[1] as string))
    .sort((a, b) => b.length - a.length)[0];
  return inner ? unwrapMessage(inner) : text.replace(/^\d{3}:? /, "").trim();
}

type Meaning = Omit<ModelFailure, "message" | "status">;

function readAllowanceError(words: string, status: number | undefined): Meaning | undefined {
  if (SHORT_PERIOD.test(words)) {
    const sizes = readRateSizes(words);
    return sizes ? { kind: "request-over-rate", ...sizes } : { kind: "rate-limit" };
  }
  if (status === 402 || LONG_PERIOD.test(words) || readAffordableOutput(words) !== undefined)
    return { kind: "quota", limit: readAffordableOutput(words) };
  // A quota that comes with a time to retry is a rate limit by another name.
  if (CREDIT.test(words)) return { kind: readWait(words) === undefined ? "quota" : "rate-limit" };
  return status === 429 || RATE.test(words) ? { kind: "rate-limit" } : undefined;
}

function readSizeError(words: string, status: number | undefined): Meaning | undefined {
  // Some servers give the answer whatever the prompt leaves, and then object that this is less than nothing.
  if (/max tokens must be at least 1, got -\d/.test(words)) return { kind: "overflow" };
  const counted = /\btokens?\b/.test(words);
  if (MEDIA.test(words) && !counted && status !== 413) return { kind: "media" };
  if (status === 413 || (BYTES.test(words) && EXCESS.test(words))) {
    return counted ? { kind: "overflow", ...readOverflowSizes(words) } : { kind: "overflow", tooManyBytes: true };
  }
  if (OUTPUT_ALLOWANCE.test(words) && !NAMES_INPUT.test(words)) {
    const limit = readOutputCap(words);
    return limit === undefined ? undefined : { kind: "output-limit", limit };
  }
  if (EXCESS.test(words) && PROMPT.test(words) && PROMPT_SIZE.test(words) && !FIELD_LIMIT.test(words)) {
    return { kind: "overflow", ...readOverflowSizes(words) };
  }
  return undefined;
}

function readMeaning(words: string, status: number | undefined): Meaning {
  if (status === 407 || (status === undefined && PROXY.test(words))) return { kind: "proxy" };
  if (status === undefined && CERTIFICATE.test(words)) return { kind: "certificate" };
  if (MEMORY.test(words)) return { kind: "memory" };
  // Naming the window settles it whatever the status: proxies pass overflows on as 429, 500 or 503, or inside a 200.
  const namesWindow = WINDOW.test(words) && (EXCESS.test(words) || /(?:\bbut\b|however).*\d{3}/.test(words));
  if (namesWindow && !SHORT_PERIOD.test(words) && !LONG_PERIOD.test(words) && !/\bmemory\b|kv cache/.test(words)) {
    return { kind: "overflow", ...readOverflowSizes(words) };
  }
  if (
    /signature|thinking.{0,80}cannot be modified|encrypted content/.test(words) &&
    /thinking|thought|encrypted/.test(words)
  ) {
    return { kind: "signature" };
  }
  if (NO_TOOLS.test(words)) return { kind: "no-tools" };
  const specific = readAllowanceError(words, status) ?? (status === 401 ? undefined : readSizeError(words, status));
  if (specific) return specific;
  if (status === 401 || status === 403 || AUTH.test(words)) return { kind: "auth" };
  if (REFUSAL.test(words)) return { kind: "refusal" };
  if (status === 404 || /model.{0,80}(?:not found|does not exist)|(?:unknown|no such) model/.test(words))
    return { kind: "not-found" };
  if (status !== undefined && status >= 400)
    return { kind: status >= 500 || status === 408 ? "unavailable" : "invalid-request" };
  return { kind: UNAVAILABLE.test(words) ? "unavailable" : "invalid-request" };
}

/** Statuses that mean the same from a web server in front of the model as from the model's own. */
const isTelling = (status = 0): boolean => status >= 500 || [401, 407, 408, 413, 429].includes(status);

/** A page's words are about anything but the request, so only its status is read, and only its title is kept. */
function classifyPage(page: string, status: number | undefined): ModelFailure {
  const message =
    /<title[^>]*>([^<]*)/i
      .exec(page)?.[1]
      ?.replace(/^\s*\d{3} /, "")
      .trim() ?? "";
  return { ...(isTelling(status) ? readMeaning("", status) : { kind: "web-page" }), message, status };
}

/** Reads what a provider's error means, from its status, its codes and its wording. */
export function classifyError(error: ProviderError): ModelFailure {
  const text = error.message.slice(0, MAX_ERROR_LENGTH);
  const status = error.status ?? (Number(/^(?:[\w ]+\()?([45]\d\d)\b/.exec(text)?.[1]) || undefined);
  const body = text.replace(/^\d{3}:? /, "");
  const isPage = (status ?? 0) < 400 && error.headers?.["content-type"]?.startsWith("text/html");
  if (isPage || WEB_PAGE.test(body)) return classifyPage(body, status);
  const words = toPlainWords(body).replace(
    /["'](?:message|type|error)["'] ?:|invalid (?:request(?: error)?|input)|bad request/g,
    " ",
  );
  const headerWait = Number(error.headers?.["retry-after-ms"]) || Number(error.headers?.["retry-after"]) * 1000;
  return {
    ...readMeaning(words, status),
    message: unwrapMessage(text),
    status,
    retryAfterMs: headerWait || readWait(words),
  };
}
