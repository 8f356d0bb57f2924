import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../support/app.ts";
import { MainWindow } from "../support/pages.ts";
import { chainLines, sessionsFolder, writePlainHome } from "../support/plain-home.ts";

for (const withApp of [true, false]) {
  test(`twenty command lines write at once, ${withApp ? "beside the app" : "with no app"}`, async ({ app }) => {
    test.slow();
    const numbers = Array.from({ length: 20 }, (_, index) => index + 1);
    await writePlainHome(
      app.home,
      [0, ...numbers].map((number) => ({ label: `Session ${number}`, lines: chainLines(2) })),
    );
    const store = join(sessionsFolder(app.home), "sessions.json");
    const readRows = () => JSON.parse(readFileSync(store, "utf8"));
    const window = withApp ? new MainWindow(await app.launch()) : undefined;
    const commands = Promise.all(
      numbers.map((number) =>
        app.cli("sessions", ...(number % 4 ? ["rename", `s${number}`, `Renamed ${number}`] : ["delete", `s${number}`])),
      ),
    );
    await window?.choose(window.session("Session 0"), /^Pin/);
    expect((await commands).filter(({ code }) => code !== 0)).toEqual([]);
    const labels = numbers.map((number) => readRows()[`agent:main:s${number}`]?.label);
    expect(labels).toEqual(numbers.map((number) => (number % 4 ? `Renamed ${number}` : undefined)));
    expect(JSON.parse((await app.cli("trash", "--json")).stdout).items).toHaveLength(5);
    if (!window) return;

    await expect.poll(() => readRows()["agent:main:s0"].pinnedAt).toBeDefined();
    writeFileSync(store, readFileSync(store, "utf8").replace('"Renamed 1"', '"By hand"'));
    await window.choose(window.session("Renamed 2"), /^Pin/);
    await expect(window.session("By hand")).toBeVisible();
    await expect
      .poll(readRows)
      .toMatchObject({ "agent:main:s1": { label: "By hand" }, "agent:main:s2": { pinnedAt: expect.any(Number) } });
  });
}
