import fc from "fast-check";
import { expect, test } from "vitest";
import { isRecord } from "../../shared/json.ts";
import { listContainers, MODE, patchOff, patchOn } from "./settings-patch.ts";

const PATH = "/config/protect/openclaw/plugin";

/** RFC 7386, as OpenClaw applies it. */
function applyPatch(base, patch) {
  if (!isRecord(patch)) return patch;
  const merged = Object.entries(patch).map(([key, value]) => [key, applyPatch(base?.[key], value)]);
  return Object.fromEntries(Object.entries({ ...base, ...Object.fromEntries(merged) }).filter(([, v]) => v !== null));
}

test("on can be repeated, and off gives back the settings as they were", () => {
  const optional = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
  const plugins = optional({
    allow: fc.subarray(["memory-core", "telegram"]),
    load: optional({ paths: fc.subarray(["/mine", "~/other"]) }),
    entries: optional({ other: fc.constant({ enabled: true }) }),
    slots: fc.constant({ contextEngine: "other" }),
  });
  const agents = optional({ defaults: optional({ compaction: optional({ reserveTokens: fc.constant(1) }) }) });
  const property = fc.property(optional({ plugins, agents }), fc.boolean(), (before: any, setsMode) => {
    const on = applyPatch(before, patchOn(before, PATH, setsMode)?.patch);
    expect(on.plugins.load.paths).toEqual([...(before.plugins?.load?.paths ?? []), PATH]);
    // An empty list allows all, so one name in it would switch the others off.
    expect(on.plugins.allow?.includes("tidemark") ?? false).toBe(before.plugins?.allow?.length > 0);
    expect(patchOn(on, PATH)).toBeUndefined();
    const off = applyPatch(
      on,
      patchOff(on, PATH, { present: listContainers(before), unset: setsMode ? [MODE] : [] })?.patch,
    );
    expect(off).toEqual(before);
    expect(patchOff(off, PATH, {})).toBeUndefined();
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("off leaves what the user added meanwhile, and never empties the list of allowed plugins", () => {
  const plugins = { allow: ["tidemark"], load: { paths: [PATH, "/new"] }, entries: { tidemark: {}, new: {} } };
  expect(applyPatch({ plugins }, patchOff({ plugins }, PATH, {})?.patch)).toEqual({
    plugins: { allow: ["tidemark"], load: { paths: ["/new"] }, entries: { new: {} } },
  });
});
