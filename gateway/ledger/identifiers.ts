import { MASK, maskSecrets } from "../secrets.ts";
import { elideAt } from "../text.ts";
import type { FileList } from "./files.ts";
import { type LedgerItem, RANK } from "./item.ts";

const MAX_CHARS = 300;
/** Of each rank. No ledger has room for more. */
const MAX_RANKED = 500;
/** Only the two ends of a longer text are searched: its middle is a file or a log, not something said. */
const SEARCHED_CHARS = 20_000;

/** Values that mean nothing, and so cannot be recalled or guessed. */
const OPAQUE = [
  /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i,
  /^(?:0x|sha\d+:)?(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,64}$/i,
  /^(?!UTF|ISO|SHA|RFC)[A-Z][A-Z\d]{1,9}(?:-[A-Z\d]{1,9}){0,3}-\d{2,10}$/,
  /^[a-z]{1,10}[_-](?=\D*\d\D*\d)[A-Za-z\d]{6,24}$/,
  /^https?:\/\/[^/]+\.[^/]+/,
  /^\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?$/,
];
/** Worth keeping when someone said them, but everywhere in tool output. */
const SAID = [
  /^[\w.+-]+@[\w-]+\.[\w.-]+$/,
  /^(?:(?:~|\.)?\/[\w@.-]+\/[\w@./-]+|[A-Za-z]:[\\/][\w@./\\-]+)$/,
  /^(?!\.\.\/)@?[\w.-]+\/[\w@./-]*\.[A-Za-z]\w{0,7}(?::\d+)?$/,
  /^(?=[A-Z]*\d)(?=\d*[A-Z])[A-Z\d]{6,20}$/,
  /^(?:localhost|[a-z][\w.-]*\.[a-z]+):\d{2,5}$/,
];

/** The exact values in a text. No secret is ever among them. */
export function findIdentifiers(text: string, opaqueOnly = false): string[] {
  const patterns = opaqueOnly ? OPAQUE : [...OPAQUE, ...SAID];
  const searched = elideAt(" ", text, SEARCHED_CHARS);
  // Masking costs more than searching, and most texts have nothing to find.
  const found = /[\d/\\@]/.test(searched) ? findMatchingWords(patterns, searched) : [];
  if (found.length === 0) return found;
  const masked = maskSecrets(searched).replaceAll(MASK, "\0");
  return masked === searched ? found : findMatchingWords(patterns, masked);
}

function findMatchingWords(patterns: RegExp[], text: string): string[] {
  const words = text.match(/https?:\/\/[!#-&*-;=?-Z_a-z~\0]+|[\w@~./\\:+\0-]{6,}/g) ?? [];
  const candidates = words.filter((word) => word.length <= MAX_CHARS && !word.includes("\0") && /[\d/\\@]/.test(word));
  const trimmed = candidates.map((word) => word.replace(/^[:+-]+|[.,:;!?*]+$/g, ""));
  return [...new Set(trimmed.filter((word) => patterns.some((pattern) => pattern.test(word))))];
}

/** By who said them; then from both ends, since the first values set up a task and the last are in use. */
export function rankIdentifiers({
  identifiers,
  files,
}: {
  identifiers: Map<string, LedgerItem>;
  files: FileList;
}): LedgerItem[] {
  const all = [...identifiers.values()].filter(({ text }) => !files.has(text));
  return Object.values(RANK).flatMap((wanted) => {
    const ofRank = all.filter(({ rank = RANK.typed }) => rank === wanted);
    const count = Math.min(ofRank.length, MAX_RANKED);
    return Array.from({ length: count }, (_, at) => ofRank.at(at % 2 === 0 ? at / 2 : -(at + 1) / 2) as LedgerItem);
  });
}
