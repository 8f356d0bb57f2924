import { defineConfig } from "@playwright/test";
import type { AppOptions } from "./e2e/support/app.ts";

export default defineConfig<AppOptions>({
  testDir: "e2e",
  testMatch: "**/*.spec.ts",
  // Windows on one display would take the keyboard focus from each other.
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  projects: [
    { name: "stories", testIgnore: "interop/**" },
    { name: "packaged", testIgnore: "interop/**", grep: /@packaged/, use: { packaged: true } },
    { name: "interop", testDir: "e2e/interop", timeout: 300_000 },
  ],
});
