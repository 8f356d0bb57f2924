import { sha256 } from "@noble/hashes/sha2.js";

/** The start of a text's SHA-256, for a file's name. Most commands need no more of node:crypto, which is slow to load. */
export function shortHash(text: string, digits: number): string {
  return Buffer.from(sha256(Buffer.from(text)))
    .toString("hex")
    .slice(0, digits);
}
