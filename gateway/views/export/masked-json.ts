import { MASK, maskSecrets } from "../../secrets.ts";
import { isRecord } from "../../shared/json.ts";
import { limitNesting } from "../../sources/reader/scan.ts";
import type { Redactor } from "./redact.ts";

/** Random text that may look like a key by chance, and is useless once changed. */
const SIGNATURE = /^(?:thinking|thought|text)Signature$/;
/** These hold a transcript together, so a guess must not change them. */
const STRUCTURE = /^(?:id|type|role|timestamp|(?:parent|target|toolCall|firstKeptEntry|entry)Id)$/;

/** Masks each string before it is quoted, so the result is always JSON. */
export function maskedJson(value: unknown, redactor: Redactor, indent?: number): string {
  limitNesting(value);
  return JSON.stringify(mask(value, "", redactor), null, indent);
}

function mask(value: unknown, name: string, redactor: Redactor): unknown {
  if (typeof value === "string") return STRUCTURE.test(name) ? maskSecrets(value) : maskNamed(name, value, redactor);
  if (Array.isArray(value)) return value.map((item) => mask(item, name, redactor));
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).map(([field, inner]) => {
    const opaque = typeof inner === "string" && (SIGNATURE.test(field) || (value.type === "image" && field === "data"));
    return [redactor.mask(field), opaque ? inner : mask(inner, field, redactor)];
  });
  const masked = Object.fromEntries(fields);
  // A provider refuses thinking that no longer fits its signature.
  if (value.type === "thinking" && masked.thinking !== value.thinking) masked.thinkingSignature = undefined;
  return masked;
}

/** Some secrets are known only by the name of their field. */
function maskNamed(name: string, text: string, redactor: Redactor): string {
  // Quoted, so that a value of several words is taken whole.
  const label = `${name}: "`;
  const masked = redactor.mask(`${label}${text}"`);
  return masked.startsWith(label) ? masked.slice(label.length).replace(/"$/, "") : MASK;
}
