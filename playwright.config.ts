import { defineConfig } from "@playwright/test";
import type { AppOptions } from "./e2e/support/app.ts";
import { hasDisplay } from "./gateway/runtime/linux-packages.ts";

export default defineConfig<object, AppOptions>({
  testDir: "e2e",
  testMatch: "**/*.spec.ts",
  // Windows on one display would take the keyboard focus from each other. With no display, each worker starts its own.
  workers: hasDisplay() ? 1 : "150%",
  timeout: 120_000,
  expect: { timeout: 20_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  projects: [
    { name: "stories", testIgnore: "interop/**", fullyParallel: true },
    { name: "packaged", testIgnore: "interop/**", grep: /@packaged/, use: { packaged: true } },
    { name: "interop", testDir: "e2e/interop", timeout: 300_000, workers: 1 },
  ],
});
