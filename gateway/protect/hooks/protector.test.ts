import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createShell } from "../../testing/shell.ts";
import { protectClaudeCode } from "../claude-code/protector.ts";
import { protectCodex } from "../codex/protector.ts";
import { protectPi } from "../pi/protector.ts";
import { SettingsText } from "./settings-text.ts";

const OWN_HOOK = '{"hooks": [{"type": "command", "command": "echo mine"}]}';

function setUp(create, name, text?) {
  const { folder: user, env } = createShell();
  const file = join(user, name);
  if (text !== undefined) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
  const inFolder = (config) => create({ env, folders: { config: join(user, config) } });
  return { user, file, inFolder, protector: inFolder("it's config"), read: () => readFileSync(file, "utf8") };
}
const withClaudeCode = (text?) => setUp(protectClaudeCode, ".claude/settings.json", text);

test.each([
  "",
  " \n",
  "{}",
  '{"hooks":{}}',
  '{"hooks":{"SessionStart":[]},"model":"opus"}',
  '\ufeff{\r\n\t"env": {"KEY": "sesame"}\r\n}\r\n',
  '// mine\n{\n  "model": "opus", // the best, by far\n  /* later */\n}\n',
  `{\n    "hooks": {\n        "SessionStart": [${OWN_HOOK}],\n        "Stop": [${OWN_HOOK}]\n    }\n}`,
])("on, on again and off leave every byte of %j", async (text) => {
  const { protector, read } = withClaudeCode(text);
  expect(JSON.stringify(await protector.plan(true))).not.toMatch(/sesame|echo mine/);
  await protector.apply(true);
  const installed = read();
  expect(await protector.inspect()).toMatchObject({ installed: true });
  expect(installed.split("echo mine")).toHaveLength(text.split("echo mine").length);
  if (text.includes("\r\n")) expect(installed).not.toMatch(/[^\r]\n/);
  expect((await protector.plan(true)).changes).toEqual([]);
  await protector.apply(true);
  expect(read()).toBe(installed);
  await protector.apply(false);
  expect(read()).toBe(text);
});

test("any settings, however laid out, keep their values while on and their bytes after", () => {
  const settings = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 4 });
  const property = fc.property(settings, fc.constantFrom(0, 2, "\t"), (value, indent) => {
    const text = JSON.stringify(value, null, indent);
    const added = new SettingsText(text).append([], [1], "our name").append(["our name"], { a: 2 });
    expect(JSON.parse(added.text)).toEqual({ ...JSON.parse(text), "our name": [1, { a: 2 }] });
    expect(JSON.parse(added.remove(["our name", 0]).text)["our name"]).toEqual([{ a: 2 }]);
    expect(added.remove(["our name"]).text).toBe(text);
  });
  fc.assert(property, { seed: 15, numRuns: 200 });
});

test.each([
  [protectClaudeCode, ".claude/settings.json"],
  [protectCodex, ".codex/hooks.json"],
  [protectPi, ".pi/agent/extensions/tidemark.js"],
])("a file and folders that were not there are gone again after off: %#", async (create, name) => {
  const { protector, user, file } = setUp(create, name);
  expect((await protector.plan(true)).changes).toMatchObject([{ action: "create", target: file }]);
  await protector.apply(true);
  expect(existsSync(file)).toBe(true);
  await protector.apply(false);
  expect(readdirSync(user)).toEqual(["it's config"]);
});

test("what the user or the program saves while it is on stays", async () => {
  const { protector, file, read } = withClaudeCode();
  await protector.apply(true);
  const settings = JSON.parse(read());
  settings.hooks.SessionStart[0].hooks.push({ command: "beside ours" });
  settings.hooks.UserPromptSubmit.push(JSON.parse(OWN_HOOK));
  writeFileSync(file, JSON.stringify({ ...settings, model: "opus" }));
  await protector.apply(false);
  expect(JSON.parse(read())).toEqual({
    hooks: { SessionStart: [{ hooks: [{ command: "beside ours" }] }], UserPromptSubmit: [JSON.parse(OWN_HOOK)] },
    model: "opus",
  });
});

test("a link stays a link, and its file keeps its mode", async () => {
  const { protector, user, file } = setUp(protectClaudeCode, "dotfiles/claude.json", "{}\n");
  const link = join(user, ".claude", "settings.json");
  chmodSync(file, 0o640);
  mkdirSync(dirname(link));
  symlinkSync(file, link);
  await protector.apply(true);
  expect([lstatSync(link).isSymbolicLink(), statSync(file).mode & 0o777]).toEqual([true, 0o640]);
  expect(readFileSync(file, "utf8")).toContain("SessionStart");
});

test.each([
  ['{"model": "opus"', /settings\.json cannot be read.*\(1:\d+\)/],
  ["[]", /It should be an object/],
  ['{"hooks": {"SessionStart": {}}}', /hooks\.SessionStart should be an array/],
])("%s is refused with the cause, and left alone", async (text, cause) => {
  const { protector, read } = withClaudeCode(text);
  expect((await protector.plan(true)).obstacle).toMatch(cause);
  await expect(protector.apply(true)).rejects.toThrow(cause);
  expect(read()).toBe(text);
});

test("hooks that point to a folder of ours elsewhere are replaced, not doubled", async () => {
  const { protector, inFolder, read } = withClaudeCode("{}");
  await inFolder("old").apply(true);
  expect(await protector.inspect()).toMatchObject({ installed: false });
  await protector.apply(true);
  expect(read().match(/hook\.sh/g)).toHaveLength(3);
  expect(read()).not.toContain("/old/");
});

test("switched-off hooks are reported, and an extension of the same name is not overwritten", async () => {
  const { protector } = withClaudeCode('{"disableAllHooks": true}');
  await protector.apply(true);
  expect((await protector.inspect()).action).toContain("disableAllHooks");
  const commented = withClaudeCode("{} // mine").protector;
  await commented.apply(true);
  expect((await commented.inspect()).action).toContain("Save it as plain JSON");
  const pi = setUp(protectPi, ".pi/agent/extensions/tidemark.js", "// mine");
  expect((await pi.protector.plan(true)).obstacle).toContain("is not Tidemark's");
  await pi.protector.apply(false);
  expect(pi.read()).toBe("// mine");
});

test("Codex's approvals are read, and go with our hooks, while those of the user's later hooks move up", async () => {
  const { protector, file, read } = setUp(protectCodex, ".codex/hooks.json");
  await protector.apply(true);
  expect((await protector.inspect()).action).toContain("approved");
  const settings = JSON.parse(read());
  settings.hooks.SessionStart.push(JSON.parse(OWN_HOOK));
  writeFileSync(file, JSON.stringify(settings));
  const approve = (place, hash) => `\n[hooks.state."${file}:${place}"]\ntrusted_hash = "${hash}"\n`;
  const config = join(dirname(file), "config.toml");
  const ours =
    approve("session_start:0:0", "a") + approve("user_prompt_submit:0:0", "b") + approve("pre_compact:0:0", "c");
  writeFileSync(config, `model = "m"\n${ours}${approve("session_start:1:0", "mine")}`);
  expect((await protector.inspect()).action).toBeUndefined();
  await protector.apply(false);
  expect(readFileSync(config, "utf8")).toBe(`model = "m"\n${approve("session_start:0:0", "mine")}`);
});
