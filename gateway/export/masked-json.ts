import { isRecord } from "../json.ts";
import { MASK, maskSecrets } from "../secrets.ts";
import { limitNesting } from "../transcript/scan.ts";

/** Random text that may look like a key by chance, and is useless once changed. */
const SIGNATURE = /^(?:thinking|thought|text)Signature$/;

/** Masks each string before it is quoted, so the result is always JSON. */
export function maskedJson(value: unknown, indent?: number): string {
  limitNesting(value);
  return JSON.stringify(mask(value, ""), null, indent);
}

function mask(value: unknown, name: string): unknown {
  if (typeof value === "string") return maskNamed(name, value);
  if (Array.isArray(value)) return value.map((item) => mask(item, name));
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).map(([field, inner]) => {
    const opaque = typeof inner === "string" && (SIGNATURE.test(field) || (value.type === "image" && field === "data"));
    return [maskSecrets(field), opaque ? inner : mask(inner, field)];
  });
  const masked = Object.fromEntries(fields);
  // A provider refuses thinking that no longer fits its signature.
  if (value.type === "thinking" && masked.thinking !== value.thinking) masked.thinkingSignature = undefined;
  return masked;
}

/** Some secrets are known only by the name of their field. */
function maskNamed(name: string, text: string): string {
  const label = `${name}: `;
  const masked = maskSecrets(label + text);
  return masked.startsWith(label) ? masked.slice(label.length) : MASK;
}
