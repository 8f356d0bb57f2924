import { readFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { expectAccessible } from "./support/accessibility.ts";
import { ChatWindow, expect, FORMATS, openTrip, test } from "./support/model-story.ts";

for (const format of FORMATS) {
  test(`a reply streams, uses a tool, is stopped, and a message is edited (${format})`, async ({ app, server }) => {
    const window = await openTrip(app, { configs: [server.config({ format })] });
    let finish = () => {};
    const hold = new Promise<void>((resolve) => {
      finish = resolve;
    });
    const write = { name: "write", arguments: { path: "plan.md", content: "Porto first" } };
    server.script({ thinking: "Trains are best.", text: "I will **save** the plan.", tools: [write], hold }, "Saved.");
    await window.send("Plan the trip.");
    await expect(window.message).toHaveValue("");
    await expect(window.live).toContainText("Trains are best.");
    await expect(window.live.getByRole("strong")).toHaveText("save");

    await window.send("Then book it.");
    await window.send("Never mind.");
    const queue = window.composer.getByRole("listitem");
    await expect(queue).toHaveText([/Then book it/, /Never mind/]);
    await expectAccessible(app);
    await window.button("Take back", queue.last()).click();
    await expect(window.message).toHaveValue("Never mind.");

    server.script({ text: "Booking the first", hang: true });
    finish();
    await expect(window.entry("Saved.")).toBeVisible();
    expect(await readFile(join(app.home, "workspace", "plan.md"), "utf8")).toBe("Porto first");
    await expect(window.live).toContainText("Booking the first");
    await window.button("Stop").click();
    await expect(window.entry("Booking the first")).toContainText("Stopped before the end");
    await expect(window.live).toBeHidden();
    await expect.poll(() => server.requests[2]?.aborted).toBe(true);

    server.script("Cancelled it.");
    await window.choose(window.entry("Then book it."), /^Edit and resend/);
    await window.dialog.getByRole("textbox").fill("Cancel it.");
    await expectAccessible(app);
    await window.button("Resend").click();
    await expect(window.entry("Cancelled it.")).toBeVisible();
    await expect(window.entry("Then book it.")).toBeHidden();
    expect(server.requests.at(-1)?.text).not.toContain("Then book it.");
  });
}

test("commands complete and answer, and the model and thinking are the session's own", async ({ app, server }) => {
  const window = await openTrip(app, { configs: [server.config({ ids: ["large", "small"] })] });
  await window.message.fill("/");
  await expect(window.composer.getByRole("option", { name: /\/compact/ })).toBeVisible();
  await expectAccessible(app);
  await window.message.pressSequentially("sta\n");
  await expect(window.message).toHaveValue("/status");
  await window.message.press("Enter");
  await expect(window.composer.getByRole("status", { name: "Command reply" })).toContainText("agent:main:s0");
  await expectAccessible(app);

  await window.send("/think harder");
  await expect(window.composer.getByRole("alert")).toContainText("/think takes one of");
  await window.button("Thinking off").click();
  await app.page.getByRole("menuitemradio", { name: "high", exact: true }).click();
  await expect(window.button("Thinking high")).toBeVisible();
  await window.button("Model: mock/large").click();
  await app.page.getByRole("option", { name: /mock\/small/ }).click();
  await expect(window.button("Model: mock/small")).toBeVisible();
  expect(server.requests).toEqual([]);

  await window.send("/etc/hosts is a path.");
  expect(await server.waitForRequest(1)).toMatchObject({ model: "small", body: { reasoning_effort: "high" } });
  await window.open("Garden");
  await expect(window.button("Model: mock/large")).toBeVisible();
});

test("a draft outlives another session, a refusal and a restart; composing does not send", async ({ app }) => {
  let window = await openTrip(app);
  await window.message.fill("にほん");
  await window.message.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await window.message.press("Shift+Enter");
  await window.message.pressSequentially("two");
  await window.open("Garden");
  await expect(window.message).toHaveValue("");
  await window.open("Trip");
  await expect(window.composer.getByRole("alert")).toBeHidden();
  await window.message.press("Enter");
  await expect(window.composer.getByRole("alert")).toContainText(/model/i);
  await expect(window.message).toHaveValue("にほん\ntwo");
  await expectAccessible(app);

  window = new ChatWindow(await app.restart());
  await expect(window.message).toHaveValue("にほん\ntwo");
  await window.choose(window.session("Trip"), /^Archive/);
  await window.button("Unarchive", window.composer).click();
  await expect(window.message).toHaveValue("にほん\ntwo");
  await window.button("Add a model").click();
  await expect(window.title).toHaveText("Settings");
});

test("a retry is shown, a failed turn is taken up again, and a silent reply never shows", async ({ app, server }) => {
  const window = await openTrip(app, { configs: [server.config()] });
  server.script({ error: { status: 429, message: "Slow down", headers: { "retry-after": "20" } } });
  await window.send("First.");
  await expect(window.live).toContainText(/Trying again in \d+ s/);
  await expectAccessible(app);
  await window.button("Stop").click();

  server.script({ error: { status: 400, message: "The tea is cold" } }, "Warm again.");
  await window.send("Second.");
  await expect(window.entry("The tea is cold")).toBeVisible();
  await expect(window.composer.getByRole("alert")).toContainText("The last turn failed.");
  await expectAccessible(app);
  await window.button("Try again").click();
  await expect(window.entry("Warm again.")).toBeVisible();
  await expect(window.entry("Second.")).toHaveCount(1);
  await expect(window.composer.getByRole("alert")).toBeHidden();

  server.script({ text: ["NO_", "REPLY"], hang: true });
  await window.send("Third.");
  await server.waitForRequest(4);
  await expect(window.live).toBeVisible();
  await expect(window.live).not.toContainText("NO_");
  await expect(window.live.getByRole("img", { name: "The agent is typing" })).toBeHidden();
});

test("after a crash the turn can be resumed, and queued messages are back in order", async ({ app, server }) => {
  let window = await openTrip(app, { configs: [server.config()] });
  server.script({ text: "Half an ans", hang: true }, "A whole answer.");
  await window.send("Ask.");
  await expect(window.live).toContainText("Half an");
  await window.send("First.");
  await window.send("Second.");
  await expect(window.button("Take back")).toHaveCount(2);
  const closed = app.electron.waitForEvent("close");
  await app.electron.evaluate(({ app: electron }) => void setImmediate(() => electron.exit(1)));
  await closed;

  window = new ChatWindow(await app.launch());
  await expect(window.message).toHaveValue("First.\n\nSecond.");
  await window.button("Resume").click();
  await expect(window.entry("A whole answer.")).toBeVisible();
});

test("a reload leaves the queue as it is, and whatever is taken back returns", async ({ app, server }) => {
  const window = await openTrip(app, { configs: [server.config()] });
  await app.page.evaluate(
    (id) => localStorage.setItem("drafts", JSON.stringify({ state: { [id]: "From version 0.1" }, version: 0 })),
    `${hostname()} ${app.home} agent:main:s0`,
  );
  await app.page.reload();
  await expect(window.message).toHaveValue("From version 0.1");

  server.script({ text: "Half an ans", hang: true }, "Answered once.");
  await window.send("Ask.");
  await expect(window.live).toContainText("Half an");
  await window.send("Queued.");
  await window.choose(window.entry("Hello."), /^Edit and resend/);
  await window.dialog.getByRole("textbox").fill("Hello again.");
  await app.page.reload();
  await window.choose(window.entry("Hello."), /^Edit and resend/);
  await window.button("Resend").click();
  await window.choose(window.session("Trip"), /^Start afresh/);
  const queue = window.composer.getByRole("listitem");
  await expect(queue).toHaveText([/Queued\./, /Hello again/, /Start afresh/]);
  await expect(window.message).toHaveValue("");

  await window.button("Take back", queue.last()).click();
  await expect(queue).toHaveCount(2);
  await window.button("Take back", queue.last()).click();
  await expect(window.message).toHaveValue("Hello again.");
  await window.button("Stop").click();
  await expect(window.entry("Answered once.")).toBeVisible();
  await app.page.reload();
  await expect(window.entry("Queued.")).toHaveCount(1);
  await expect(window.message).toHaveValue("Hello again.");
  expect(server.requests).toHaveLength(2);
});

test("no stray click, key or reload empties a dialog", async ({ app }) => {
  const window = await openTrip(app);
  const openJob = async () => {
    await window.button("Automation").click();
    await window.button("New job").first().click();
  };
  await openJob();
  await window.dialog.getByLabel("Name").fill("Water the roses");
  await app.page.mouse.click(5, 5);
  await expect(window.dialog.getByLabel("Name")).toHaveValue("Water the roses");
  await app.page.reload();
  await openJob();
  await expect(window.dialog.getByLabel("Name")).toHaveValue("Water the roses");
  await window.button("Cancel").click();
  await window.button("New job").first().click();
  await expect(window.dialog.getByLabel("Name")).toHaveValue("");
  await app.page.keyboard.press("Escape");

  await window.home.click();
  await app.page.getByRole("menuitem", { name: /^Connect to a server/ }).click();
  await window.dialog.getByRole("textbox").first().fill("half an address");
  await app.page.keyboard.press("Escape");
  await window.button("Keep editing").click();
  await expect(window.dialog.getByRole("textbox").first()).toHaveValue("half an address");
  await expect(window.dialog).not.toContainText("Give the whole address");
  await app.page.keyboard.press("Escape");
  await window.button("Discard").click();
  await expect(window.dialog).toBeHidden();
});

test("a new session is ready to be written in", async ({ app, server }) => {
  const window = await openTrip(app, { configs: [server.config()] });
  server.script("Welcome.");
  await window.button("New session").click();
  await expect(window.message).toBeFocused();
  await app.page.keyboard.type("Good morning.\n");
  await expect(window.entries).toHaveText([/Good morning/, /Welcome/]);
});

test("a first conversation starts from the welcome screen in one click", async ({ app }) => {
  const window = new ChatWindow(await app.launch({ home: null }));
  await app.page.getByRole("button", { name: "Start a conversation" }).click();
  await expect(window.message).toBeFocused();
  await expect(window.button("Add a model")).toBeVisible();
});

test("a model that lacks its key says so, and asks for it", async ({ app }) => {
  const window = await openTrip(app, { configs: [{ agents: { defaults: { model: "anthropic/claude-x" } } }] });
  await window.send("Anyone there?");
  await expect(window.composer.getByRole("alert")).toContainText(/key/);
  await expect(window.message).toHaveValue("Anyone there?");
  await window.button("Enter a key").click();
  await expect(window.dialog).toContainText("Key for Anthropic");
});

test("an attached image reaches the model, and another kind of file is refused", async ({ app, server }) => {
  const window = await openTrip(app, { configs: [server.config()] });
  const input = window.composer.locator("input[type=file]");
  await input.setInputFiles({ name: "notes.pdf", mimeType: "application/pdf", buffer: Buffer.from("%PDF") });
  await expect(window.composer.getByRole("alert")).toContainText("notes.pdf is not a PNG");
  await input.setInputFiles({ name: "gauge.png", mimeType: "image/png", buffer: await window.gauge.screenshot() });
  await expect(window.button("Remove image 1")).toBeVisible();
  const path = join(app.folder, "dropped.png");
  await window.gauge.screenshot({ path });
  await app.drop(path, "Drop to attach");
  await expect(window.button("Remove image 2")).toBeVisible();
  await app.page.reload();
  await expect(window.button("Remove image 2")).toBeVisible();
  await window.send("What is this?");
  expect((await server.waitForRequest(1)).messages.at(-1)?.images).toBe(2);
  await expect(window.notifications).toBeEmpty();
});
