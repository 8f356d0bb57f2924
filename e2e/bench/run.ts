// Times the built Tidemark beside OpenClaw, and says whether each target holds. See docs/performance.md.
// Usage: npm run bench -- [SECTION…] [--alone] [--tenth] [--memorycode CHECKOUT] [--real-chat FOLDER] [--gguf FILE]

import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { PEER_VERSIONS } from "../interop/install.ts";
import { startModelServer } from "../support/model-server.ts";
import type { Bench } from "./bench.ts";
import { benchHookTime } from "./protection/hook-time.ts";
import { benchProtection } from "./protection/kept.ts";
import { benchPluginTime } from "./protection/plugin-time.ts";
import { Report } from "./report.ts";
import { benchRealModel } from "./retention/real-model.ts";
import { benchRetention } from "./retention/retention.ts";
import { benchScaling } from "./scaling/scaling.ts";
import { benchTurns } from "./scaling/turns.ts";
import { benchSearch } from "./search.ts";
import { benchStore } from "./store.ts";
import { benchTranscripts } from "./transcripts.ts";
import { benchUsage } from "./usage.ts";
import { benchAgents } from "./window/agents.ts";
import { benchCompactButton } from "./window/compact-button.ts";
import { benchLargeHome } from "./window/large-home.ts";
import { benchLaunch } from "./window/launch.ts";

const SECTIONS: Record<string, (bench: Bench) => Promise<void>> = {
  "small-rows": (bench) => benchStore(bench, "small"),
  "large-rows": (bench) => benchStore(bench, "6 KB"),
  transcripts: benchTranscripts,
  search: benchSearch,
  launch: benchLaunch,
  window: benchLargeHome,
  agents: benchAgents,
  usage: benchUsage,
  compact: benchCompactButton,
  scaling: benchScaling,
  turns: benchTurns,
  retention: benchRetention,
  protection: benchProtection,
  hooks: benchHookTime,
  plugin: benchPluginTime,
  "real-model": benchRealModel,
};

const PATH = { type: "string" } as const;
const { values, positionals } = parseArgs({
  options: {
    alone: { type: "boolean" },
    tenth: { type: "boolean" },
    memorycode: PATH,
    "real-chat": PATH,
    gguf: PATH,
    rows: PATH,
  },
  allowPositionals: true,
});
const unknown = positionals.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown) {
  console.error(`There is no section "${unknown}". The sections are: ${Object.keys(SECTIONS).join(", ")}.`);
  process.exit(2);
}

const report = new Report();
const bench: Bench = {
  report,
  model: await startModelServer(),
  peers: values.alone ? [] : PEER_VERSIONS,
  inputs: values,
  scale: values.tenth ? 0.1 : 1,
  scratch: mkdtempSync(join(tmpdir(), "tidemark-bench-")),
};
const machine = `${availableParallelism()} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB`;
console.log(`${machine}, ${process.platform}, Electron ${process.versions.electron}`);
try {
  for (const [name, section] of Object.entries(SECTIONS)) {
    if (positionals.length > 0 && !positionals.includes(name)) continue;
    report.heading(`${name} (at ${Math.round(performance.now() / 1000)} s, load ${loadavg()[0]?.toFixed(1)})`);
    await section(bench).catch((error) => {
      console.error(error);
      report.missed.push(`${name}, which failed`);
    });
  }
} finally {
  await bench.model.close();
  rmSync(bench.scratch, { recursive: true, force: true });
}
report.heading(`Finished in ${Math.round(performance.now() / 1000)} s`);
console.log(report.missed.length > 0 ? `Missed:\n${report.missed.join("\n")}` : "No target was missed.");
process.exitCode = report.missed.length > 0 ? 1 : 0;
