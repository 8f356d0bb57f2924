import { expect, test } from "./support/app.ts";
import { MainWindow } from "./support/pages.ts";
import { chainLines, writePlainHome } from "./support/plain-home.ts";

test("any of 50,000 sessions can be reached and pinned, with only a screenful drawn", async ({ app }) => {
  await writePlainHome(
    app.home,
    Array.from({ length: 50_000 }, (_, index) => ({ label: `Session ${index}` })),
  );
  const window = new MainWindow(await app.launch());
  await expect(window.group("Recent")).toContainText("50,000");

  await window.sessions.press("End");
  await expect(window.title).toHaveText("Session 49999");
  await expect(window.session("Session 49999")).toBeInViewport();
  expect(await window.sessions.getByRole("treeitem").count()).toBeLessThan(60);

  await window.sessions.press("ControlOrMeta+Shift+P");
  await window.sessions.press("Home");
  await expect(window.session("Session 49999", "pinned")).toBeInViewport();
  await expect(window.group("Recent")).toContainText("49,999");

  await window.group("Recent").click();
  await window.filter.fill("49999");
  await window.page.keyboard.press("ControlOrMeta+K");
  await window.page.getByRole("combobox", { name: /^Search/ }).fill("Session 31234");
  await window.page
    .getByRole("option", { name: /^Session 31234/ })
    .first()
    .click();
  await expect(window.session("Session 31234")).toBeInViewport();
});

test("a chain 100,000 deep opens at its end, and scrolls both ways without skipping or jumping", async ({ app }) => {
  await writePlainHome(app.home, [{ label: "Deep", lines: chainLines(100_000) }]);
  const window = new MainWindow(await app.launch());
  await expect(window.entry("Message 99999.")).toBeInViewport();

  const topEntry = () =>
    window.transcript.evaluate((scroller) => {
      const { top } = scroller.getBoundingClientRect();
      const first = [...scroller.querySelectorAll("article")].find((row) => row.getBoundingClientRect().bottom > top);
      return Number(first?.dataset.entry?.slice(1));
    });

  /** Turns the wheel until `count` entries have passed; no turn may move by more than a screenful, or backwards. */
  async function scroll(direction: 1 | -1, count: number) {
    await window.transcript.hover();
    const start = await topEntry();
    let last = start;
    while ((last - start) * direction < count) {
      await window.page.mouse.wheel(0, direction * 700);
      await window.page.evaluate(
        () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))),
      );
      const next = await topEntry();
      expect((next - last) * direction).toBeGreaterThanOrEqual(0);
      expect((next - last) * direction).toBeLessThan(35);
      last = next;
    }
  }

  await scroll(-1, 420);
  await window.goToStart();
  await expect(window.selectedEntry).toContainText("Message 0.");
  await scroll(1, 300);
  expect(await window.entries.count()).toBeLessThan(40);

  await window.chart.click();
  await expect(window.selectedEntry).toContainText(/Message (49|50)\d{3}\./);
  await expect(window.selectedEntry).toBeInViewport();
  await window.showTab("Branches");
  await expect(window.inspector.getByRole("option", { selected: true })).toBeInViewport();
  await window.transcript.press("End");
  await expect(window.entry("Message 99999.")).toBeInViewport();
});

test("a jump lands on its entry from anywhere, also near the edges of what is loaded", async ({ app }) => {
  await writePlainHome(app.home, [{ label: "Long", lines: chainLines(900) }]);
  const window = new MainWindow(await app.launch());
  const { width } = (await window.chart.boundingBox())!;

  for (const share of [0.925, 0.99, 0.74, 0.86, 0.02, 0.14, 0.96, 0.5]) {
    await window.chart.click({ position: { x: width * share, y: 10 } });
    await expect(async () => {
      const index = Number((await window.selectedEntry.getAttribute("data-entry", { timeout: 1000 }))!.slice(1));
      expect(Math.abs(index - 900 * share)).toBeLessThan(10);
    }).toPass({ timeout: 20_000 });
    // A chain of whole frames, so that a late correction would have moved it by now.
    await window.page.evaluate(async () => {
      for (let frame = 0; frame < 20; frame++) await new Promise(requestAnimationFrame);
    });
    await expect(window.selectedEntry).toBeInViewport();
  }
});
