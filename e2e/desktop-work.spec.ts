import { mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type App, test as base, expect } from "./support/app.ts";
import { type ModelServer, startModelServer } from "./support/model-server.ts";
import { MainWindow } from "./support/pages.ts";

const key = "agent:main:main";

const test = base.extend<{ model: ModelServer }>({
  async model({ app }, use) {
    const model = await startModelServer();
    await mkdir(app.home);
    await writeFile(join(app.home, "tidemark.json"), JSON.stringify(model.config()));
    await app.launch();
    await expect(new MainWindow(app.page).home).toBeVisible();
    await use(model);
    await model.close();
  },
});

function callGateway(app: App, method: string, params: unknown) {
  return app.page.evaluate(
    (request) =>
      new Promise((resolve, reject) => {
        const channel = window.tidemark!.openChannel();
        channel.onMessage((text) => {
          const { type, result, error } = JSON.parse(text);
          if (type === "result") resolve(result);
          if (type === "error") reject(new Error(error.message));
        });
        channel.send(JSON.stringify(request));
      }),
    { id: 1, method, params },
  );
}

/** Starts a turn, and returns what lets the model finish it. */
async function startTurn(app: App, model: ModelServer) {
  const { promise: hold, resolve: finish } = Promise.withResolvers<void>();
  const count = model.requests.length + 1;
  model.script({ text: "High water is at noon.", hold });
  await callGateway(app, "chat.send", { key, text: "When is high water?" });
  await model.waitForRequest(count);
  return finish;
}

const closeWindow = (app: App) =>
  app.electron.evaluate(({ app: running, BrowserWindow }) =>
    process.platform === "darwin" ? running.quit() : BrowserWindow.getAllWindows()[0]!.close(),
  );

const contextText = async (app: App) => (await app.cli("context", key, "--json")).stdout;

test("quitting during a turn asks first, and can wait for the reply @packaged", async ({ app, model }) => {
  const finish = await startTurn(app, model);

  const asked = await app.answerMessageBoxes("Cancel");
  await closeWindow(app);
  await expect.poll(asked).toEqual([expect.stringContaining("The agent’s turn in “")]);
  expect(app.page.isClosed()).toBe(false);

  const askedAgain = await app.answerMessageBoxes("Quit When Done");
  const closed = app.electron.waitForEvent("close");
  await closeWindow(app);
  await expect.poll(askedAgain).toHaveLength(1);
  finish();
  await closed;

  expect(model.requests[0]!.aborted).toBe(false);
  expect(await contextText(app)).toContain("High water is at noon.");
});

for (const how of ["Stop and Quit", "SIGTERM"]) {
  test(`${how} during a turn keeps the request and leaves no lock`, async ({ app, model }) => {
    test.skip(how === "SIGTERM" && process.platform === "win32", "Windows has no signals.");
    await startTurn(app, model);
    const locks = async () => (await readdir(app.home, { recursive: true })).filter((name) => /\block\b/.test(name));
    expect(await locks()).not.toEqual([]);

    const closed = app.electron.waitForEvent("close");
    if (how === "SIGTERM") app.electron.process().kill(how);
    else await app.quit();
    await closed;

    expect(await locks()).toEqual([]);
    expect(await contextText(app)).toContain("When is high water?");
  });
}

test("a turn that ends in the background is announced, and one that ends in view is not", async ({ app, model }) => {
  // Neither focus nor a notification service can be counted on where tests run.
  const desktop = await app.electron.evaluateHandle(({ BrowserWindow, Notification }) => {
    const state = { focused: true, shown: [] as string[] };
    BrowserWindow.getAllWindows()[0]!.isFocused = () => state.focused;
    Notification.isSupported = () => true;
    Notification.prototype.show = function () {
      state.shown.push(this.title);
    };
    return state;
  });

  (await startTurn(app, model))();
  await expect.poll(() => callGateway(app, "activity.list", {})).toEqual([]);

  const finish = await startTurn(app, model);
  await desktop.evaluate((state) => Object.assign(state, { focused: false }));
  finish();
  await expect.poll(() => desktop.evaluate(({ shown }) => shown)).toEqual(["The agent’s turn has ended"]);
});
