export const NOT_AN_ADDRESS = "This should be an address such as http://localhost:8080/v1.";

/** People type "localhost:11434" as often as a whole address. */
export function toAddress(typed: string): string | undefined {
  const url = URL.parse(typed.includes("://") ? typed : `http://${typed}`);
  if (!url?.protocol.startsWith("http")) return undefined;
  return url.pathname === "/" ? `${url.origin}/v1` : url.href.replace(/\/(chat\/completions)?\/?$/, "");
}
