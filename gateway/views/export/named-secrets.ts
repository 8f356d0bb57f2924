import { CODE_OR_TERM, findAll, PASSWORD_NAMES, type SecretRange, STAND_IN } from "../../secrets.ts";

const MORE_PASSWORD_NAMES =
  "passcode|(?<![a-z\\d])(?:pw|pin(?: code)?|sandi|mdp|parola|clave|salasana|heslo)|kennwort|wachtwoord|hasło|şifre|lösenord|mật khẩu|كلمة (?:المرور|السر)|סיסמה|รหัสผ่าน|口令|暗証番号|암호";
/** Not the keys by which programs look things up. */
const KEY =
  "(?<!(?:session|idempotency|cache|store|family|primary|foreign|sort|partition|public|publishable)[_ -]?)key";
const KEY_NAMES = `${KEY}|token|secret[oa]?|credentials?|cookie|(?<![a-z])(?:auth|dsn|salt|clé|jeton)|kunci|rahasia|chave|chiave|llave|schlüssel|sleutel|klucz|anahtarı?|ключ|токен|секрет|مفتاح|कुंजी|密[钥鑰]|秘钥|令牌|キー|トークン|키|토큰`;
const NAME = new RegExp(
  `(?:(?<password>${PASSWORD_NAMES}|${MORE_PASSWORD_NAMES})|${KEY_NAMES})(?:nya|_?\\d{1,2}|_base)?(?![a-z])`,
  "gi",
);

const ASSIGNS = /^(?:\\?["'`]|\*\*)?[ \t]{0,8}(?:=>|:=|[:：]|=(?!=))(?:\*\*)?[ \t]{0,8}/;
const COPULAS = "is|was|to|ist|lautet|est|es|é|è|är|er|adalah|yaitu|là|это|هي|—|–|-";
/** "… for the router is", "…は", "… of the shop:". */
const SAYS = new RegExp(
  `^[^\\n.,;!?(){}=]{0,50}?(?: (?:${COPULAS})(?: now)?:? |[是为為は：] ?|[는은] |:\\s{1,3})`,
  "i",
);
const PHRASE = /^ ?[:=] ?([\p{L}\d]+(?: [\p{L}\d]+){1,11})(?=\r?\n|$)/u;
const QUOTED = /^(\\?["'`]|[“«「])((?:\\[^"']|(?!\1)[^\n”»」\\])+)(?:\1|[”»」])/;
/** Words of scripts that use no spaces end it. */
const WORD = /[^\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}。，、]+/uy;
const RUN = /[\w+/=~!@#$%^&*.-]{6,}/g;
/** What is said of a password, or stands for one in code. */
const NO_VALUE =
  /^(?:string|str|text|number|bool(?:ean)?|true|false|null|none|nil|undefined|await|new|this|the|not|still|now|also|too|your|what|that|being|required|optional|(?:in)?correct|(?:in)?valid|wrong|empty|missing|expired|hashed|encrypted|stored|changed|set|reset|weak|strong|\w*passw\w*[a-z])$/i;

/** How far after its name a secret may start, and how much is read to judge it. */
const NEAR_CHARS = 60;
const READ_CHARS = 400;

/** Values that the words before them call a password or a key, in settings and in sentences. In doubt, it is one. */
export function findNamedSecrets(text: string): SecretRange[] {
  const spans: SecretRange[] = [];
  for (const { index, 0: name, groups } of findAll(NAME, text)) {
    if (index < (spans.at(-1)?.[1] ?? 0)) continue;
    const from = index + name.length;
    const after = text.slice(from, from + READ_CHARS);
    const before = text.slice(Math.max(0, index - 40), index);
    const found = groups?.password ? findPassword(after, before) : findKey(after, before + name);
    if (!found) continue;
    const end = from + found[1];
    spans.push([from + found[0], found[1] === READ_CHARS ? end + readWord(text, end).length : end]);
  }
  return spans;
}

function findPassword(after: string, before: string): SecretRange | undefined {
  // Alone on its line, a setting's value runs to the end of it.
  const [line, phrase] = PHRASE.exec(after) ?? [];
  if (line && phrase && /(?:^|\n)[\s*-]*[\w.-]*$/.test(before)) return [line.length - phrase.length, line.length];
  const assigned = readValue(after, ASSIGNS);
  if (assigned) return assigned.span;
  const said = readValue(after, SAYS);
  const endsClause = said && /^(?:[.,;!)]?\s*$|[.,;!)]\s|\r?\n|[^ -~])/.test(after.slice(said.span[1]));
  if (said && (said.quoted || endsClause || /\d|[!@#$%^&*]./.test(said.value))) return said.span;
  return findRunNear(after, isMixed);
}

function findKey(after: string, name: string): SecretRange | undefined {
  const assigned = readValue(after, ASSIGNS);
  // As in a .env file, where even a plain word is a value.
  const isSetting = /[A-Z\d]_[A-Z\d_]+$|SECRET$|TOKEN$/.test(name) && /^=/.test(after);
  if (assigned && isSetting && !/^\d{1,7}k?$/.test(assigned.value)) return assigned.span;
  const named = assigned ?? readValue(after, SAYS);
  if (named && looksRandom(named.value, 8)) return named.span;
  return findRunNear(after, (run) => looksRandom(run, 16));
}

/** The value that follows `lead`, unless it is code or a placeholder. */
function readValue(after: string, lead: RegExp): { value: string; span: SecretRange; quoted: boolean } | undefined {
  const at = lead.exec(after)?.[0].length;
  if (at === undefined) return undefined;
  const [, quote = "", quoted] = QUOTED.exec(after.slice(at)) ?? [];
  const word = readWord(after, at).replace(/\\n.*/, "");
  const value = quoted ?? word.replace(/(?:\\?["'`]|[.,;:)\]}]){1,4}$/, "");
  const isCode = !quoted && (CODE_OR_TERM.test(value) || /^[a-z_][a-z_.]*\((?:[a-z_"'`)]|$)/i.test(word));
  if (value.length < 4 || isCode || isStandIn(value) || NO_VALUE.test(value)) return undefined;
  return { value, span: [at + quote.length, at + quote.length + value.length], quoted: quoted !== undefined };
}

function readWord(text: string, at: number): string {
  WORD.lastIndex = at;
  return WORD.exec(text)?.[0] ?? "";
}

/** For wording that no rule here knows: the first such run on the same line. */
function findRunNear(after: string, isSecret: (run: string) => boolean): SecretRange | undefined {
  // What an assignment gives has been judged, and a name that runs on is part of some longer word.
  if (/^[\w+/=-]|^ =/.test(after)) return undefined;
  for (const { index, 0: found } of findAll(RUN, after.split("\n", 1)[0] ?? "")) {
    if (index > NEAR_CHARS) break;
    const run = found.replace(/\.{1,3}$/, "");
    if (isSecret(run) && !isStandIn(run) && !CODE_OR_TERM.test(run) && !/^[\w/-]+\.[a-z]{1,4}$/.test(run))
      return [index, index + run.length];
  }
  return undefined;
}

/** A password may itself begin with a sign. */
function isStandIn(value: string): boolean {
  const isPassword = /^[$%*=<{[](?=.*[a-z])(?=.*\d)[^<>{}[\]()]+$/.test(value);
  return (STAND_IN.test(value) && !isPassword) || /^(?:https?:)?\/\//.test(value);
}

function isMixed(run: string): boolean {
  return /\d/.test(run) && /[a-z]/i.test(run);
}

/** Not words joined by signs, such as `blue-500`, nor a name in code, such as `getUserById`. */
function looksRandom(value: string, minChars: number): boolean {
  if (value.length < minChars || value.includes(" ")) return false;
  return (
    /\d[a-z]+\d|[a-z]{2}\d+[a-z]{2}|[a-z]\d{4}|\d{12}|\d{4}-\w{4}-\w{4}/i.test(value) ||
    /(?:[a-z][A-Z]{2}.*){2}/.test(value)
  );
}
