import axeCore, { type RunOptions } from "axe-core";
import { type App, expect } from "./app.ts";

declare const axe: typeof axeCore;

/** The themes differ only in their colours. */
const CHECKS = { dark: { runOnly: ["color-contrast", "link-in-text-block"] }, light: {} } satisfies Record<
  string,
  RunOptions
>;

/** Checks whatever is on screen, in both themes. */
export async function expectAccessible({ page }: App): Promise<void> {
  if (await page.evaluate(() => !("axe" in window))) await page.evaluate(`${axeCore.source}; undefined`);
  for (const colorScheme of ["dark", "light"] as const) {
    // Without motion, no colour is caught half-way through a fade.
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const violations = await page.evaluate(
      async (checks) => (await axe.run({ ...checks, resultTypes: ["violations"], preload: false })).violations,
      CHECKS[colorScheme],
    );
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${colorScheme} ${id}: ${html} ${failureSummary}`),
      );
    expect(serious).toEqual([]);
  }
}
