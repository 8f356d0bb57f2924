import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{gateway,electron,renderer,build,e2e}/**/*.test.{ts,tsx}"],
    // Generous, because tests use real files and threads, and must hold on a loaded machine.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 15_000 } },
  },
});
