/** This machine, a private network or a tailnet. */
const LOCAL_HOST =
  /^(?:[^.:]+|\[(?:::1?|f[cd][\da-f]{2}:.*|fe80:.*)\]|.+\.(?:local|lan|internal|localhost|ts\.net)|(?:0|10|127|192\.168|172\.(?:1[6-9]|2\d|3[01])|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7]))(?:\.\d+){2,3})$/;

export const originOf = (url: string | undefined): string | undefined =>
  url && URL.canParse(url) ? new URL(url).origin : undefined;

export const isLocalAddress = (url: string): boolean => URL.canParse(url) && LOCAL_HOST.test(new URL(url).hostname);

/** Ollama is configured by its root address, and lists its models at its OpenAI-compatible one. */
export function openAiAddress(baseUrl: string): string {
  return `${rootAddress(baseUrl)}/v1`;
}

export function rootAddress(baseUrl: string): string {
  return baseUrl.replace(/(?:\/v1)?\/*$/, "");
}
