import { createHash } from "node:crypto";

/** The start of a text's SHA-256, in hexadecimal. */
export function shortHash(text: string, digits: number): string {
  return createHash("sha256").update(text).digest("hex").slice(0, digits);
}
