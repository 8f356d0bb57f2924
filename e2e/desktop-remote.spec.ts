import { once } from "node:events";
import { createInterface } from "node:readline";
import { type App, expect, test } from "./support/app.ts";
import { callDesktop, desktopState } from "./support/desktop.ts";
import { MainWindow } from "./support/pages.ts";
import { copySample } from "./support/sample.ts";

async function serve(app: App, port: string) {
  const child = app.startCli("serve", "--home", app.home, "--port", port);
  for await (const line of createInterface(child.stdout)) {
    const address = line.match(/http:\S+/)?.[0];
    if (address) return { address: new URL(address), stop: () => child.kill() && once(child, "exit") };
  }
  throw new Error("serve printed no address.");
}

test("the app connects to `tidemark serve`, never gives its token back, and notices when it goes", async ({ app }) => {
  await copySample(app.home);
  const { address, stop } = await serve(app, "0");
  const url = `${address.origin}/`;
  const page = await app.launch({ home: null });

  expect(await callDesktop(app, "connect", { kind: "tidemark", url, token: "wrong" })).toMatchObject({
    error: { code: "unauthorised" },
  });
  expect(await desktopState(app)).toMatchObject({ status: "no-home" });

  expect(await callDesktop(app, "connect", { kind: "tidemark", url: address.href })).toEqual({
    result: { status: "remote", remote: { kind: "tidemark", url }, connection: "connected", generation: 1 },
  });
  await expect(new MainWindow(page).group("Pinned")).toBeVisible();

  await stop();
  await expect.poll(() => desktopState(app)).toMatchObject({ connection: "reconnecting" });
});
