import { expect, test } from "vitest";
import { StreamMask } from "./stream-mask.ts";

function stream(text: string, size: number): string {
  const mask = new StreamMask();
  const pieces = text.match(new RegExp(`.{1,${size}}`, "gs")) ?? [];
  return pieces.map((piece) => mask.push(piece)).join("") + mask.end();
}

const SIZES = [1, 2, 3, 5, 8, 13, 50, 5000];
/** No other text in these tests has a Q or a Z. */
const body = "QZQZQZQZ7QZ1QZQZ".repeat(3);

test.each([
  `sk-${body}`,
  `ghp_${body}`,
  `AKIA${body.slice(0, 16)}`,
  `AIza${body}`,
  `password is ${body}`,
  `"api key" and token = "${body}"`,
  `密钥是sk-${body}。`,
  `Authorization: Bearer ${body}`,
  `https://ana:${body}@example.com`,
  `-----BEGIN RSA PRIVATE KEY-----\n${`${body}\n`.repeat(30)}-----END RSA PRIVATE KEY-----`,
])("no part of a secret shows, however it is split: %#", (secret) => {
  for (const size of SIZES) {
    const shown = stream(`${"Some words first. ".repeat(20)}${secret} and after`, size);
    expect(shown).toMatch(/^(?:Some words first\. ){20}[^QZ]*\[secret\][^QZ]* and after$/);
  }
});

test("other text passes unchanged, and ordinary words do not wait", () => {
  const text = `A token is a word 🌊. See https://example.com/a?b=1, or 第3章。\n${"x1".repeat(500)} end`.repeat(3);
  for (const size of SIZES) expect(stream(text, size)).toBe(text);
  const mask = new StreamMask();
  expect(["High wa", "ter.", "潮が満ちる"].map((piece) => mask.push(piece))).toEqual(["High wa", "ter.", "潮が満ちる"]);
});
