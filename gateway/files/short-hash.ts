import { hash } from "node:crypto";

/** The start of a text's SHA-256, in hexadecimal. */
export function shortHash(text: string, digits: number): string {
  return hash("sha256", text).slice(0, digits);
}
