export const MASK = "[secret]";

export type SecretRange = [start: number, end: number];

/** Words and numbers joined by hyphens name a branch or a page. */
const NOT_WORDS = "(?!(?:(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,6}|v?\\d{1,8})[_-]){2,20}(?:[a-z]{1,15}|v?\\d{1,8})(?![\\w-]))";
/** Keys that their issuers mark with a prefix. */
const TOKEN_SHAPES = [
  `sk-(?=[\\w-]{0,60}[A-Z\\d])${NOT_WORDS}[\\w-]{20,}`,
  "[sr]k_(?:live|test)_\\w{16,}",
  "gh[pousr]_\\w{30,}",
  "github_pat_\\w{30,}",
  "glpat-[\\w-]{20,}",
  "xox[abeprs]-[\\w-]{10,}",
  "(?:xapp|GOCSPX|tvly)-[\\w-]{20,}",
  "(?:AKIA|ASIA)[0-9A-Z]{16}",
  "AIza[\\w-]{30,}",
  "ya29\\.[\\w.-]{20,}",
  "SG\\.[\\w-]{20,30}\\.[\\w-]{30,}",
  "(?:hf|gsk|npm|whsec|r8|ntn|sbp|secret|lin_api|dop_v1|shp(?:at|ss))_[A-Za-z0-9]{30,}",
  "(?:xai|pplx|pypi|nvapi|AGE-SECRET-KEY)-[\\w-]{30,}",
  "eyJ[\\w-]{10,2000}\\.eyJ[\\w-]{10,8000}\\.[\\w-]{10,}",
  "[MNO][A-Za-z\\d]{23,27}\\.[\\w-]{6}\\.[\\w-]{27,}",
  "(?:bot)?\\d{8,10}:AA[\\w-]{30,}",
];
/** The start of a word, also after a line break that JSON has escaped. A look-behind would take twice as long. */
const WORD_START = "(^|[^\\w-]|\\\\[nt])";
const KEY_EDGE = "[A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----";
const KEY_BODY = "(?:[\\w\\s+/=:,.\\\\]|-(?!-)){0,10000}";
/** Where the end is missing, only lines of base64 are taken, and not the prose after them. */
const KEY_LINES = "(?:(?:\\s|\\\\[rn]){1,20}[A-Za-z\\d+/=]{20,}){1,200}";

/** Secret by their form or place. Each keeps its first group. Every repeat is bounded or final, so the time is linear. */
const CERTAIN = [
  new RegExp(`()-----BEGIN ${KEY_EDGE}(?:${KEY_BODY}-----END ${KEY_EDGE}|${KEY_LINES})`, "g"),
  new RegExp(`${WORD_START}(?:${TOKEN_SHAPES.join("|")})`, "g"),
  /(\bBearer {1,3})(?=[\w.~+/-]{0,200}[\d=])[\w.~+/=-]{16,}/gi,
  /(\bAuthorization\\?["']?: {0,3}\\?["']?(?:Basic|Bearer|Token|Bot) {1,3})(?![A-Z_]{1,40}\b)[\w.~+/=-]{12,}/g,
  /(:\/\/[^\s:/@]{0,100}:)(?![$<{[]|\d{1,5}[?#])[^\s/"']{3,200}(?=@)/g,
  /(\bcurl [^\n]{0,200}?(?:-u|--user) ["']?[^\s:]{1,100}:)(?![$<{[])[^\s"']{3,200}/g,
  /(hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]{20,}/g,
  new RegExp(`([?&](?:[Kk]ey|sig|[Ss]ignature|X-Amz-Signature)=)${NOT_WORDS}[\\w%+/=.-]{20,}`, "g"),
];

export const PASSWORD_NAMES =
  "passw(?:or)?[dt]|passphrase|(?<![a-z])(?:pwd|(?<=_)pass)|contraseña|senha|mot de passe|kata sandi|пароль|पासवर्ड|パスワード|密[码碼]|비밀번호";
const KEY_NAMES =
  "(?:api|access|account|private|secret|signing|encryption|master|auth)[_ -]?key|(?:access|auth|api|bot|refresh)[_ -]?token|client[_ -]?secret";
/** These have everyday meanings too. */
const LOOSE_NAMES = "secret|token|(?<!public|publishable)_key";
const QUOTE = "\\\\?[\"'`]";
const ASSIGNS = `(?:${QUOTE}|\\*\\*)? {0,3}(?:=>|:=|[:=：]|は)(?:\\*\\*)? {0,3}| is:? |(?<=--[a-z-]{1,30}) `;
const QUOTE_END = "\\k<quote>|\\\\[\"'`]";
const QUOTED_VALUE = `(?<quote>${QUOTE})(?<quoted>(?:(?!${QUOTE_END}).){4,500})(?=${QUOTE_END})`;
const BARE_VALUE = "(?<bare>[!#-%*+\\--:=?-[\\]-_a-~]{4,500})(?<call>\\()?";
const NAMED_VALUE = new RegExp(
  `(?<lead>(?:(?<password>${PASSWORD_NAMES})|(?<key>${KEY_NAMES})|${LOOSE_NAMES})(?<assigns>${ASSIGNS}))(?:${QUOTED_VALUE}|${BARE_VALUE})`,
  "gi",
);

/** A variable, a placeholder or a path, which stands for a secret and is none. */
export const STAND_IN = /^(?:[$%<{[*=]|~?\.{0,2}\/[\w.-]+\/|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$)/;
/** `tokens[0]`, `config.s3Key`, `base64Token`, `base64-encoded`, `sha256`. */
export const CODE_OR_TERM =
  /^(?:[a-z_]\w*\[|[a-z_]{1,20}\d?(?:\??\.[A-Za-z_]\w{0,24})+!?$|[a-z]+\d{1,3}(?:[A-Z][a-z]{2,}|[_-][a-z]{3,})+$|(?:sha|base|u?int|utf-?|oauth)\d+$|Uint\d+Array)/;

/** `12-character`, `AES-256`, `argon2id`: said of a password, and not one. */
const PASSWORD_TERM = /^(?:\d{1,3}\+?-?(?:char|digit|letter|word|bit|byte|fa\b)|(?:aes|sha|rsa)-?\d+\b|argon2|pbkdf2)/i;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** What a currency's token is known by. It is public. */
const CONTRACT_ADDRESS = /^0x[\da-f]{40}$/i;

type NamedValue = Partial<Record<"password" | "key" | "quote" | "quoted" | "bare" | "call", string>> & {
  lead: string;
  assigns: string;
};

/**
 * Hides what is unmistakably a key or a password, and counts it. Where in doubt it leaves the words, since they may be
 * someone's rule. What leaves the machine is masked more broadly, by `export/redact.ts`.
 */
export function maskKeys(text: string): { text: string; count: number } {
  const spans = mergeSpans(findKeys(text));
  return { text: maskSpans(text, spans), count: spans.length };
}

/** In no order, and they may overlap. */
export function findKeys(text: string): SecretRange[] {
  const spans: SecretRange[] = [];
  for (const pattern of CERTAIN) {
    for (const { index, 0: match, 1: kept = "" } of findAll(pattern, text))
      spans.push([index + kept.length, index + match.length]);
  }
  const starts = new Set(spans.map(([start]) => start));
  for (const { index, groups } of findAll(NAMED_VALUE, text)) {
    const named = groups as NamedValue;
    const value = named.quoted ?? (named.bare ?? "").replace(/[.:?\]}]{1,3}$/, "");
    const start = index + named.lead.length + (named.quote?.length ?? 0);
    if (!starts.has(start) && isSecret(value, named, text.slice(Math.max(0, index - 40), index)))
      spans.push([start, start + value.length]);
  }
  return spans;
}

/** `matchAll` copies its pattern, which takes longer than searching a short text. */
export function findAll(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches = [];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}

export function mergeSpans(spans: SecretRange[]): SecretRange[] {
  const merged: SecretRange[] = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

/** The spans are in order, and apart. */
export function maskSpans(text: string, spans: SecretRange[]): string {
  const pieces = spans.map(([start], at) => text.slice(spans[at - 1]?.[1] ?? 0, start) + MASK);
  return pieces.join("") + text.slice(spans.at(-1)?.[1] ?? 0);
}

/** `maskKeys`, for those that report no count. */
export function maskSecrets(text: string): string {
  return maskKeys(text).text;
}

/** False where what follows a secret's name is code or prose. */
function isSecret(value: string, { lead, password, key, assigns, quoted, call }: NamedValue, before: string): boolean {
  if (call || STAND_IN.test(value) || (!quoted && CODE_OR_TERM.test(value))) return false;
  // As in a .env file, where even a plain word is a value.
  const isSetting = assigns === "=" && lead === lead.toUpperCase();
  const isField = /["']/.test(assigns);
  if (!password) {
    if (CONTRACT_ADDRESS.test(value) || (lead.startsWith("_") && !isSetting)) return false;
    return looksRandom(value, key || isSetting || isField ? 8 : 16);
  }
  if (!quoted) return value.length >= 6 && !PASSWORD_TERM.test(value) && (isSetting || /\d|[!@#%*]./.test(value));
  if (/password/i.test(value) && !/\d/.test(value)) return false;
  // Several words are a passphrase in a file of settings, and a quotation in a sentence.
  return !value.includes(" ") || isField || assigns.includes("=") || /(?:^|[\n{,]|\\n)\s*[\w.-]*$/.test(before);
}

/** Whether it has an unbroken run of that length which is neither a word nor a number. */
function looksRandom(value: string, runChars: number): boolean {
  if (value.includes(" ")) return false;
  const isMixed = (run: string): boolean => /\d/.test(run) && /[a-z]/i.test(run);
  const runs = value.split(/[^a-z\d+/]/i);
  if (UUID.test(value) || runs.some((run) => run.length >= runChars && isMixed(run))) return true;
  return value.length >= 20 && /[A-Z]{2}[a-z]{1,2}[A-Z]|[a-z]\d+[A-Z]+\d|[A-Z]\d+[a-z]+\d/.test(value);
}
