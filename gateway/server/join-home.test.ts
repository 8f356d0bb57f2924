import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, mkdtempSync, rmSync, statSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { GatewayError } from "../contract/errors.ts";
import { scriptedGateway } from "../testing/transport.ts";
import { joinHome } from "./join-home.ts";
import { socketAddress } from "./socket-address.ts";
import { connectToSocket } from "./socket-client.ts";
import { listenOnSocket } from "./socket-server.ts";

const posix = test.skipIf(process.platform === "win32");

function place() {
  const folder = mkdtempSync(join(tmpdir(), "tm-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const env = { TIDEMARK_USER_DIR: folder };
  const home = join(folder, "home");

  async function enter(name: string, options = {}): Promise<any> {
    const own = scriptedGateway(name);
    const joined = await joinHome({ home, env, open: async () => own, ...options });
    onTestFinished(joined.close);
    return { ...joined, own };
  }
  return { folder, env, home, enter, address: socketAddress(home, env) };
}

test("with an owner, calls and events go through it and nothing else is opened", async () => {
  const { enter } = place();
  const app = await enter("app", { listen: true });
  const command = await enter("command", { open: () => expect.unreachable() });
  const event = new Promise(command.subscribe);
  app.own.emit({ type: "home.changed" });
  expect([await command.call("name", {}), await event]).toEqual(["app", { type: "home.changed" }]);
});

test("a long command finishes others' calls before it leaves, and they then carry on alone", async () => {
  const { enter } = place();
  const long = await enter("long");
  await long.share();
  const brief = await enter("brief");
  const held = brief.call("hold", {});
  await expect.poll(() => long.own.calls).toEqual(["hold"]);

  const leaving = long.close();
  expect(await brief.call("name", {})).toBe("long");
  long.own.release();
  expect(await held).toBe("released");
  await leaving;
  expect(await brief.call("name", {})).toBe("brief");
});

test("no call is lost or run twice while the owner leaves", async () => {
  const { enter } = place();
  const app = await enter("app", { listen: true });
  const commands = await Promise.all(Array.from({ length: 10 }, (_, index) => enter(`command ${index}`)));
  await Promise.all(
    commands.map(async (command, index) => {
      for (let round = 0; round < 20; round++) {
        if (index === 0 && round === 5) void app.close();
        await command.call(`${index}.${round}`, {});
      }
    }),
  );
  const calls = [app, ...commands].flatMap(({ own }) => own.calls);
  expect([calls.length, new Set(calls).size]).toEqual([200, 200]);
  expect(app.own.calls.length).toBeLessThan(200);
});

test("a second app takes over by itself when the first leaves", async () => {
  const { enter } = place();
  const first = await enter("first", { listen: true });
  const second = await enter("second", { listen: true });
  const refreshed = new Promise(second.subscribe);
  await first.close();
  expect(await refreshed).toEqual({ type: "home.changed" });
  expect(await (await enter("command")).call("name", {})).toBe("second");
});

test("a command that waits for the lock gives way to an owner that has since appeared", async () => {
  const { enter } = place();
  const command = await enter("command", {
    open: async (yieldTo) => ({
      ...scriptedGateway(),
      async call() {
        await yieldTo();
        throw new GatewayError("busy", "The data folder is locked.");
      },
    }),
  });
  await expect(command.call("name", {})).rejects.toThrow("locked");
  await enter("app", { listen: true });
  expect(await command.call("name", {})).toBe("app");
});

test("so does one that meets the lock while it creates the home", async () => {
  const { enter } = place();
  async function open(yieldTo) {
    await enter("app", { listen: true });
    expect(await yieldTo()).toBe(true);
    throw new GatewayError("busy", "The data folder is locked.");
  }
  expect(await (await enter("command", { open })).call("name", {})).toBe("app");
});

posix("of many that find a crashed owner's socket, exactly one takes it", async () => {
  const { enter, address } = place();
  const crash = "require('net').createServer().listen(process.argv[1], () => process.kill(process.pid, 'SIGKILL'))";
  spawnSync(process.execPath, ["-e", crash, address.path]);
  expect(existsSync(address.path)).toBe(true);
  const apps = await Promise.all(Array.from({ length: 8 }, (_, index) => enter(`app ${index}`, { listen: true })));
  expect(new Set(await Promise.all(apps.map((app) => app.call("name", {})))).size).toBe(1);
});

posix("the address follows the real path, and its folder must be private", () => {
  const { folder, home, env, address } = place();
  mkdirSync(home);
  symlinkSync(home, join(folder, "link"));
  expect(socketAddress(join(folder, "link"), env)).toEqual(address);
  expect(socketAddress(`${home}2`, env)).not.toEqual(address);
  expect(statSync(dirname(address.path)).mode & 0o777).toBe(0o700);
  chmodSync(dirname(address.path), 0o755);
  expect(() => socketAddress(home, env)).toThrow("nobody else can open");
});

test("an address with a secret admits only those who have it", async () => {
  const address = { ...place().address, secret: "the secret" };
  const server = await listenOnSocket(scriptedGateway(), address);
  expect(await connectToSocket({ ...address, secret: "a guess" })).toBeUndefined();
  const client: any = await connectToSocket(address);
  expect(await client.call("name", {})).toBe("gateway");
  await server!.close();
});
