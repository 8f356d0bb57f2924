import { readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { GatewayError, messageOf } from "../contract/errors.ts";
import { statIfPresent } from "../files/stamp.ts";
import { asRecord, isRecord } from "../shared/json.ts";
import { MAX_MEGABYTES, type RawConfig } from "./config-file.ts";

export type Variables = Record<string, string | undefined>;

/** Secrets are looked up only when they are sent, which is when the user is asked whether they may be. */
export const SECRET_PATH = /(?:^|\.)(?:apiKey|token|password|headers)$/;
const REFERENCE = /\$(\$?)\{([A-Z_][A-Z\d_]*)\}/g;

/** A folder named `.env` is someone's Python environment. */
export function readDotEnv(path: string): Variables {
  const stats = statIfPresent(path);
  if (!stats?.isFile()) return {};
  try {
    if (stats.size > MAX_MEGABYTES * 2 ** 20) throw new Error(`It is larger than ${MAX_MEGABYTES} MB.`);
    return parseEnv(new TextDecoder().decode(readFileSync(path)).replace(/\r\n?/g, "\n"));
  } catch (error) {
    throw new GatewayError("config", `${path} cannot be read. ${messageOf(error)}`);
  }
}

/** Those under `env.vars`, and in the older form directly under `env`. OpenClaw skips one that refers to another. */
export function variablesInConfig({ env }: RawConfig): Variables {
  const written = Object.entries({ ...asRecord(asRecord(env).vars), ...asRecord(env) });
  return Object.fromEntries(
    written.filter((pair): pair is [string, string] => typeof pair[1] === "string" && !namesVariable(pair[1])),
  );
}

/** Each name takes its value from the first place where it is not blank. */
export function firstSet(...places: Variables[]): Variables {
  return Object.fromEntries(places.toReversed().flatMap((place) => Object.entries(place).filter(([, v]) => v?.trim())));
}

function namesVariable(text: string): boolean {
  return text.search(REFERENCE) >= 0;
}

/** Fills in each `${NAME}` outside secrets. An unset one stays as written, and `$${NAME}` is that text itself. */
export function substituteVariables(value: unknown, lookUp: (name: string) => string | undefined): unknown {
  if (typeof value === "string") {
    return value.replace(REFERENCE, (written, escaped, name) => (escaped ? written.slice(1) : lookUp(name) || written));
  }
  if (Array.isArray(value)) return value.map((item) => substituteVariables(item, lookUp));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [
      key,
      SECRET_PATH.test(key) ? inner : substituteVariables(inner, lookUp),
    ]),
  );
}
