import { z } from "zod";
import { listAgentsIn } from "../../gateway/config/agents.ts";
import { checkConfig } from "../../gateway/config/check.ts";
import type { RawConfig } from "../../gateway/config/config-file.ts";
import { configSchema } from "../../gateway/config/schema.ts";
import { INTEROP_VERSIONS } from "./install.ts";
import { expect, test } from "./story.ts";

interface Schema {
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  minimum?: number;
  exclusiveMinimum?: number;
  maximum?: number;
}

/** The published schemas say only "string" of these. The forms are from OpenClaw's manual. */
const TEXT_FORMS: [RegExp, string[]][] = [
  [/^(?:every|ttl|pruneAfter|\w+Retention)$/, ["30", "90s", "1h30m", "7d"]],
  [/Bytes$/, ["1000", "500kb", "1.5gb", "20m"]],
];

function alternativesOf(schema: Schema): Schema[] {
  return (schema.anyOf ?? schema.oneOf)?.flatMap(alternativesOf) ?? [schema];
}

/** Values that `theirs` allows: every choice, and each end of a range. In objects, only the keys that `ours` has. */
function samplesOf(theirs: Schema, ours: Schema, key = ""): unknown[] {
  const ourPart = (pick: (schema: Schema) => Schema | boolean | undefined): Schema | undefined =>
    alternativesOf(ours)
      .map(pick)
      .find((part) => typeof part === "object");
  return alternativesOf(theirs).flatMap((schema): unknown[] => {
    if (schema.enum || schema.const !== undefined) return schema.enum ?? [schema.const];
    return [schema.type].flat().flatMap((type): unknown[] => {
      if (type === "boolean") return [true, false];
      if (type === "null") return [null];
      if (type === "string") return TEXT_FORMS.find(([pattern]) => pattern.test(key))?.[1] ?? ["text"];
      if (type === "integer" || type === "number") {
        const least = schema.minimum ?? (schema.exclusiveMinimum ?? -1) + 1;
        // One of them allows any port, which no system does.
        const most = key === "port" ? 65_535 : (schema.maximum ?? 1e9);
        return type === "number" ? [least, least + 0.5, most] : [least, most];
      }
      if (type === "array") {
        return samplesOf(schema.items ?? {}, ourPart(({ items }) => items) ?? {}, key).map((item) => [item]);
      }
      if (type !== "object") return [];
      const { properties = {}, required = [], additionalProperties: others } = schema;
      const least = Object.fromEntries(required.map((name) => [name, samplesOf(properties[name] ?? {}, {}, name)[0]]));
      const named = typeof others === "object" ? { other: others, ...properties } : properties;
      const varied = Object.entries(named).flatMap(([name, inner]) => {
        const part = ourPart((our) => our.properties?.[name] ?? our.additionalProperties);
        return part ? samplesOf(inner, part, name).map((value) => ({ ...least, [name]: value })) : [];
      });
      return [least, ...varied];
    });
  });
}

for (const version of INTEROP_VERSIONS) {
  test(`we accept what the config schema of OpenClaw ${version} allows`, async ({ createPeer }) => {
    test.slow();
    const theirs = JSON.parse((await (await createPeer({ version })).cli("config", "schema")).stdout);
    const ours = z.toJSONSchema(configSchema, { io: "input", unrepresentable: "any" }) as Schema;
    const agents = ours.properties?.agents?.properties ?? {};
    agents.entries = { additionalProperties: agents.list?.items };
    const samples = samplesOf(theirs, ours) as RawConfig[];
    expect(samples.length).toBeGreaterThan(200);
    const refused = samples.flatMap((sample) => {
      const listed = { ...sample, agents: { ...(sample.agents as object), list: listAgentsIn(sample) } };
      const { badValues } = checkConfig(structuredClone(listed), (path) => path.join("."));
      return badValues.map(({ message }) => `${message} ${JSON.stringify(sample)}`);
    });
    expect(refused).toEqual([]);
  });
}
