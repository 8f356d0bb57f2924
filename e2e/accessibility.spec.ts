import { expectAccessible } from "./support/accessibility.ts";
import { expect, test } from "./support/app.ts";
import { MainWindow } from "./support/pages.ts";

test("no view has a serious accessibility fault in either theme", async ({ app }) => {
  test.slow();
  const window = new MainWindow(await app.launch({ home: null }));
  const { page } = window;
  await expect(page.getByRole("heading", { name: "Welcome to Tidemark" })).toBeVisible();
  await expectAccessible(app);

  await page.getByRole("button", { name: "Try a sample" }).click();
  await window.open("Portugal by train");
  await expect(window.chart).toBeVisible();
  await window.transcript
    .getByRole("button", { name: /web_search/ })
    .last()
    .click();
  await expect(window.inspector.getByText("Limits in effect")).toBeVisible();
  await expectAccessible(app);

  await window.goToStart();
  for (const tab of ["Branches", "Compactions", "Details"] as const) {
    await window.showTab(tab);
    await expect(window.inspector.getByRole("status")).toHaveCount(0);
    await expectAccessible(app);
  }

  await window.session("Main").click({ button: "right" });
  await expect(page.getByRole("menuitem", { name: "Rename" })).toBeVisible();
  await expectAccessible(app);
  await page.keyboard.press("Escape");
  await app.chooseMenu("shortcuts");
  await expect(page.getByRole("dialog")).toBeVisible();
  await expectAccessible(app);
  await page.keyboard.press("Escape");

  for (const screen of ["Automation", "Storage", "Settings"]) {
    await page.getByRole("navigation").getByRole("button", { name: screen }).click();
    await expect(window.title).toHaveText(screen);
    await expectAccessible(app);
  }
});

test("the window holds together at 900 px, with right-to-left and CJK text", async ({ app }) => {
  const window = new MainWindow(await app.launch({ home: null }));
  await window.page.getByRole("button", { name: "Try a sample" }).click();
  await app.resize(900, 600);
  await window.open("Museum signs 案内表示");

  for (const part of [
    window.sessions,
    window.gauge,
    window.transcript,
    window.inspector.getByRole("tab", { name: "Details" }),
  ]) {
    await expect(part).toBeInViewport({ ratio: 0.99 });
    expect(await part.evaluate((element) => element.scrollWidth - element.clientWidth)).toBeLessThanOrEqual(0);
  }

  const arabic = window.transcript.getByText("هذه صيغة مهذبة");
  const gaps = await arabic.evaluate((element) => {
    const range = new Range();
    range.selectNodeContents(element);
    const [text, box] = [range.getBoundingClientRect(), element.getBoundingClientRect()];
    return { left: text.left - box.left, right: box.right - text.right };
  });
  expect(gaps.right).toBeLessThan(2);
  expect(gaps.left).toBeGreaterThan(20);
});
