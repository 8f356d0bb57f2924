import { AxeBuilder } from "@axe-core/playwright";
import { type App, expect } from "./app.ts";

/** Checks whatever is on screen, in both themes. */
export async function expectAccessible(app: App): Promise<void> {
  for (const colorScheme of ["dark", "light"] as const) {
    // Without motion, no colour is caught half-way through a fade.
    await app.page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    // The default mode opens a second page, which Electron cannot.
    const { violations } = await new AxeBuilder({ page: app.page }).setLegacyMode().analyze();
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${colorScheme} ${id}: ${html} ${failureSummary}`),
      );
    expect(serious).toEqual([]);
  }
}
