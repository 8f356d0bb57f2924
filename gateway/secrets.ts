export const MASK = "[secret]";

const TOKEN_SHAPES = [
  "sk-[\\w-]{20,}",
  "[sr]k_(?:live|test)_\\w{16,}",
  "gh[pousr]_\\w{30,}",
  "github_pat_\\w{30,}",
  "glpat-[\\w-]{20,}",
  "xox[abeprs]-[\\w-]{10,}",
  "xapp-[\\w-]{20,}",
  "(?:AKIA|ASIA)[0-9A-Z]{16}",
  "AIza[\\w-]{30,}",
  "ya29\\.[\\w-]{20,}",
  "(?:hf|gsk|npm|whsec)_[A-Za-z0-9]{30,}",
  "(?:xai|pplx|pypi)-[\\w-]{30,}",
  "eyJ[\\w-]{10,2000}\\.eyJ[\\w-]{10,8000}\\.[\\w-]{10,}",
  "\\d{8,10}:AA[\\w-]{30,}",
];
const SECRET_NAME =
  "(?:api[_ -]?key|secret(?:[_-]?(?:access[_-]?)?key)?|token|passw(?:or)?d|passphrase|private[_-]?key)";
/** Needs a digit, which sets a value apart from a variable's name in code or a word in a sentence. */
const SECRET_VALUE = "(?=[^\\s\"'`,;()<>&]{0,200}\\d)(?![$]|\\d+\\b)[^\\s\"'`,;()<>&]{6,}(?![\\w(])";

/** Each keeps its first group. Every repeat is bounded or final, so the time is linear in the text. */
const PATTERNS = [
  /()-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----(?:[\w\s+/=:,\\]|-(?!-)){0,10000}(?:-----END [A-Z ]{0,30}PRIVATE KEY-----)?/g,
  new RegExp(`()(?<![\\w-])(?:${TOKEN_SHAPES.join("|")})`, "g"),
  /(\bBearer +|\bAuthorization["']?: *["']?Basic +)(?=[\w.~+/-]{0,200}[\d=])[\w.~+/=-]{16,}/g,
  /(:\/\/[^\s:/@]{0,100}:)[^\s/@]{3,200}(?=@)/g,
  new RegExp(`(${SECRET_NAME}\\\\?["']?(?: {0,3}[:=] {0,3}| is )\\\\?["'\`]?)${SECRET_VALUE}`, "gi"),
];

/** Hides what is recognisably a key, a token or a password. */
export function maskSecrets(text: string): string {
  return PATTERNS.reduce((masked, pattern) => masked.replace(pattern, `$1${MASK}`), text);
}
