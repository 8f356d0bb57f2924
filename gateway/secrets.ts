export const MASK = "[secret]";

/** Keys that their issuers mark with a prefix. */
const TOKEN_SHAPES = [
  "sk-(?=[\\w-]{0,60}[A-Z\\d])[\\w-]{20,}",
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
  /(:\/\/[^\s:/@]{0,100}:)(?![$<{]|\d{1,5}[?#])[^\s/"']{3,200}(?=@)/g,
  /(\bcurl [^\n]{0,200}?(?:-u|--user) ["']?[^\s:]{1,100}:)(?![$<{])[^\s"']{3,200}/g,
  /(hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]{20,}/g,
  /([?&](?:key|sig|signature|X-Amz-Signature)=)[\w%+/=.-]{20,}/gi,
];

const PASSWORD_NAMES =
  "passw(?:or)?[dt]|passphrase|(?<![a-z])(?:pwd|(?<=_)pass)|contraseña|senha|mot de passe|kata sandi|пароль|पासवर्ड|パスワード|密[码碼]|비밀번호";
const KEY_NAMES = "(?:api|access|account|private|secret|signing|encryption|master|auth)[_ -]?key|secret|token";
const QUOTE = "\\\\?[\"'`]";
const ASSIGNS = `(?:${QUOTE}|\\*\\*)? {0,3}(?:=>|:=|[:=：]|は)(?:\\*\\*)? {0,3}| is:? |(?<=--[a-z-]{1,30}) `;
const QUOTE_END = "\\k<quote>|\\\\[\"'`]";
const QUOTED_VALUE = `(?<quote>${QUOTE})(?<quoted>(?:(?!${QUOTE_END}).){4,500})(?=${QUOTE_END})`;
const BARE_VALUE = "(?<bare>[!#-%*+\\--:=?-[\\]-_a-~]{4,500})(?<call>\\()?";
const NAMED_VALUE = new RegExp(
  `(?<lead>(?:(?<password>${PASSWORD_NAMES})|${KEY_NAMES})(?<assigns>${ASSIGNS}))(?:${QUOTED_VALUE}|${BARE_VALUE})`,
  "gi",
);

/** A variable, a placeholder or a path, which stands for a secret and is none. */
const STAND_IN = /^(?:[$%<{[*=]|~?\.{0,2}\/[\w.-]+\/|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$)/;
/** `tokens[0]`, `config.s3Key`, `base64Token`, `base64-encoded`, `sha256`. */
const CODE_OR_TERM =
  /^(?:[a-z_]\w*\[|[a-z_]{1,20}\d?(?:\??\.[A-Za-z_]\w{0,24})+!?$|[a-z]+\d{1,3}(?:[A-Z][a-z]{2,}|[_-][a-z]{3,})+$|(?:sha|base|u?int|utf-?|oauth)\d+$|Uint\d+Array)/;

type NamedValue = Partial<Record<"password" | "quote" | "quoted" | "bare" | "call", string>> & {
  lead: string;
  assigns: string;
};

/** Hides what is recognisably a key, a token or a password. */
export function maskSecrets(text: string): string {
  const masked = CERTAIN.reduce((rest, pattern) => rest.replace(pattern, `$1${MASK}`), text);
  return masked.replace(NAMED_VALUE, (match, ...rest) => maskNamedValue(rest.at(-1)) ?? match);
}

/** Undefined where what follows a secret's name is code or prose. */
function maskNamedValue({ lead, password, assigns, quote, quoted, bare = "", call }: NamedValue): string | undefined {
  const value = quoted ?? bare.replace(/[.:?\]}]{1,3}$/, "");
  if (call || STAND_IN.test(value)) return undefined;
  if (quoted) {
    const isLabel = /password/i.test(value) && !/\d/.test(value);
    return (password ? !isLabel : looksRandom(value)) ? `${lead}${quote}${MASK}` : undefined;
  }
  if (CODE_OR_TERM.test(value)) return undefined;
  // As in a .env file, where even a plain word is a value.
  const isSetting = assigns === "=" && lead === lead.toUpperCase();
  const isSecret = password ? value.length >= 6 && (isSetting || /\d|[!@#%*]./.test(value)) : looksRandom(value);
  return isSecret ? `${lead}${MASK}${bare.slice(value.length)}` : undefined;
}

function looksRandom(value: string): boolean {
  if (value.length < 6 || value.includes(" ")) return false;
  const hasLettersAndDigits = /\d/.test(value) && /[a-z]/i.test(value);
  return hasLettersAndDigits || (value.length >= 20 && /[A-Z]{2}[a-z]{1,2}[A-Z]/.test(value));
}
