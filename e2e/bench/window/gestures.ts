import type { Page } from "@playwright/test";
import { titleOf } from "../data/homes.ts";
import { SESSION_ROW, timeClick } from "./watch.ts";

export function openSession(page: Page, index: number): Promise<number> {
  return openSessionTitled(page, titleOf(index));
}

/** Clicks a session of the list, and gives the time until messages are painted under its title. */
export function openSessionTitled(page: Page, title: string): Promise<number> {
  const click = (): Promise<void> => page.click(`${SESSION_ROW}[aria-label="${title}"]`);
  return timeClick(page, click, "main:has(article) h1", title);
}

/** Gives the time from the button to the notice of success. */
export function pressCompact(page: Page): Promise<number> {
  const click = (): Promise<void> => page.locator("main button", { hasText: /^Compact$/ }).click();
  return timeClick(page, click, '[aria-label="Notifications"]', "Compacted");
}
