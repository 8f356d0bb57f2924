import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";

/** Node reads the system's certificates once, so this needs a process of its own. */
const ISOLATED = ["gateway/models/network.test.ts"];

type Project = TestProjectInlineConfiguration;

function project(test: Project["test"]): Project {
  return {
    test: {
      // Files share a process, and Node runs them as they are. That is several times quicker than Vitest's defaults.
      isolate: false,
      experimental: { viteModuleRunner: false, nodeLoader: false },
      execArgv: ["--disable-warning=ExperimentalWarning"],
      // Generous, because tests use real files and threads, and must hold on a loaded machine.
      testTimeout: 60_000,
      hookTimeout: 60_000,
      expect: { poll: { timeout: 15_000 } },
      tags: [{ name: "slow", description: "Runs the built command, or a huge input. `npm run check` leaves it out." }],
      ...test,
    },
  };
}

export default defineConfig({
  test: {
    globalSetup: "gateway/testing/set-up.ts",
    // More than the cores, since tests also wait: for timers, the disk and other processes.
    maxWorkers: "150%",
    projects: [
      project({ name: "node", include: ["{gateway,electron,build,e2e}/**/*.test.ts"], exclude: ISOLATED }),
      project({ name: "isolated", include: ISOLATED, isolate: true }),
      // JSX needs Vite.
      project({ name: "renderer", include: ["renderer/**/*.test.{ts,tsx}"], experimental: {} }),
    ],
  },
});
