import { expect, type Locator, type Page } from "@playwright/test";
import type { SessionGroup } from "../../gateway/contract/sessions.ts";

/** The parts of the window, found as a screen reader would find them. */
export class MainWindow {
  readonly page: Page;
  readonly home: Locator;
  readonly filter: Locator;
  readonly sessions: Locator;
  readonly title: Locator;
  readonly gauge: Locator;
  readonly chart: Locator;
  readonly transcript: Locator;
  readonly entries: Locator;
  readonly selectedEntry: Locator;
  readonly inspector: Locator;
  readonly notifications: Locator;

  constructor(page: Page) {
    this.page = page;
    this.home = page.getByRole("button", { name: /^Data folder:/ });
    this.filter = page.getByRole("textbox", { name: "Filter sessions" });
    this.sessions = page.getByRole("tree", { name: "Sessions" });
    this.title = page.getByRole("main").getByRole("heading", { level: 1 }).first();
    this.gauge = page.getByRole("meter", { name: "Context in use" });
    this.chart = page.getByRole("slider", { name: "Tokens over time" });
    this.transcript = page.getByRole("region", { name: "Transcript", exact: true }).and(page.locator("main *"));
    this.entries = this.transcript.getByRole("article");
    this.selectedEntry = this.entries.and(page.locator("[aria-current=true]"));
    this.inspector = page.getByRole("complementary", { name: "Inspector" });
    this.notifications = page.getByRole("region", { name: "Notifications" });
  }

  session(title: string, group?: SessionGroup): Locator {
    const row = this.sessions.getByRole("treeitem", { name: title, exact: true, level: 2 });
    return group ? row.and(this.page.locator(`[data-group=${group}]`)) : row;
  }

  group(name: "Pinned" | "Recent" | "Automated" | "Archived"): Locator {
    return this.sessions.getByRole("treeitem", { name, level: 1 });
  }

  entry(text: string | RegExp): Locator {
    return this.entries.filter({ hasText: text });
  }

  async open(title: string): Promise<void> {
    await this.session(title).click();
    await expect(this.title).toHaveText(title);
  }

  /** Right-clicks a session or an entry, and chooses from its menu. */
  async choose(row: Locator, item: string | RegExp): Promise<void> {
    await row.click({ button: "right" });
    await this.page.getByRole("menuitem", { name: item }).click();
  }

  async showTab(name: "Context" | "Rules" | "Branches" | "Compactions" | "Details"): Promise<void> {
    await this.inspector.getByRole("tab", { name }).click();
  }

  async tokens(): Promise<number> {
    return Number(await this.gauge.getAttribute("aria-valuenow"));
  }

  async goToStart(): Promise<void> {
    await this.transcript.press("Home");
    await expect(this.selectedEntry).toBeInViewport();
  }
}
