import { GatewayError } from "../contract/errors.ts";
import { resolveModelAlias } from "./agents.ts";
import { type RawConfig, valueAt } from "./config-file.ts";
import { type Config, configSchema } from "./schema.ts";

/**
 * A later OpenClaw may offer a choice that we do not know. For these keys, going on without it harms nothing. Any
 * other bad value is not guessed at, since a default in its place might delete or send what the user meant to keep.
 */
const STAND_INS: [RegExp, string | undefined][] = [
  [/^agents\.defaults\.(?:compaction\.(?:mode|identifierPolicy)|contextPruning\.mode)$/, undefined],
  [/^session\.reset(?:By\w+\.[^.]+)?\.mode$/, "none"],
];

interface BadValue {
  path: PropertyKey[];
  message: string;
  /** It is not used, and nothing waits for it. */
  isHarmless: boolean;
}

export interface CheckedConfig {
  /** Reading a bad value throws its error, so it stops only the work that needs it. */
  strict: Config;
  /** With defaults in place of bad values. */
  lenient: Config;
  badValues: BadValue[];
}

/** Checks a config, which it takes over and changes. `nameKey` gives the file and key to blame for a path. */
export function checkConfig(raw: RawConfig, nameKey: (path: PropertyKey[]) => string): CheckedConfig {
  const badValues: BadValue[] = [];
  let parsed = configSchema.safeParse(raw);
  // Taking out a value that is required makes its parent bad in turn.
  while (!parsed.success) {
    const found = parsed.error.issues.map((issue) => {
      const path = removablePart(raw, issue.path);
      const cause = badValues.find((earlier) => earlier.path.join(".") === issue.path.join("."));
      // A stand-in that is itself refused must not be tried again.
      const standIn = cause ? undefined : STAND_INS.find(([pattern]) => pattern.test(path.join(".")));
      const effect = standIn ? " Tidemark goes on without it." : "";
      const message = cause?.message ?? `${nameKey(issue.path)} should be ${issue.message}.${effect}`;
      return { path, message, isHarmless: standIn !== undefined, standIn: standIn?.[1] };
    });
    for (const { standIn, ...bad } of found) {
      badValues.push(bad);
      defineAt(raw, bad.path, standIn === undefined ? undefined : { value: standIn, enumerable: true });
    }
    parsed = configSchema.safeParse(raw);
  }
  const { compaction } = parsed.data.agents.defaults;
  for (const settings of [compaction, compaction.memoryFlush]) {
    if (settings.model) settings.model = resolveModelAlias(parsed.data, settings.model);
  }
  const strict = badValues.length > 0 ? structuredClone(parsed.data) : parsed.data;
  const deepestFirst = badValues.filter((bad) => !bad.isHarmless).sort((a, b) => b.path.length - a.path.length);
  for (const { path, message } of deepestFirst) {
    const get = (): never => {
      throw new GatewayError("config", message);
    };
    defineAt(strict, path, { get, enumerable: true });
  }
  return { strict, lenient: parsed.data, badValues };
}

/** The value itself if it is there, else what holds it. A list is never left with a gap. */
function removablePart(raw: RawConfig, path: PropertyKey[]): PropertyKey[] {
  const isRemovable = valueAt(raw, path) !== undefined && typeof path.at(-1) === "string";
  return isRemovable ? path : removablePart(raw, path.slice(0, -1));
}

/** With no `property`, deletes. */
function defineAt(root: object, path: PropertyKey[], property?: PropertyDescriptor): void {
  const key = path.at(-1) as PropertyKey;
  const parent = valueAt(root, path.slice(0, -1));
  if (typeof parent !== "object" || parent === null) return;
  if (property) Object.defineProperty(parent, key, { ...property, configurable: true });
  else Reflect.deleteProperty(parent, key);
}
