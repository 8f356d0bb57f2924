/** What calls used, under the names that a reply's `usage` has in a transcript. */
export interface TokenCounts {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export function addTokenCounts(sum: TokenCounts | undefined, call: TokenCounts): TokenCounts {
  const add = (name: keyof TokenCounts): number => (sum?.[name] ?? 0) + call[name];
  return { input: add("input"), output: add("output"), cacheRead: add("cacheRead"), cacheWrite: add("cacheWrite") };
}
