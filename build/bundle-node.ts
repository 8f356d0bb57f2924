import { chmod, copyFile, readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { type BuildOptions, build, type Plugin } from "rolldown";
import { WEIGHTS } from "../gateway/protect/protector.ts";
import { collectLicenses } from "./licenses.ts";

export const nodeOutput = "dist/node";

/** Named after its whole path, since two folders may each have an `index.worker.ts`. */
function workerName(path: string): string {
  return relative(".", path).replace(/\.ts$/, "").replaceAll(/[\\/]/g, "-");
}

/** The output is flat, so from any chunk a built worker is `./<its name>.js`. */
const builtWorkers: Plugin = {
  name: "built-workers",
  transform: {
    filter: { code: '.worker.ts"' },
    handler: (code, path) =>
      code.replaceAll(
        /(?<=new URL\(\s*")[^"]+\.worker\.ts(?=")/g,
        (worker) => `./${workerName(resolve(dirname(path), worker))}.js`,
      ),
  },
};

const WEIGHTS_SOURCE = "gateway/ledger/rules/weights.ts";
const LOADS_WEIGHTS = 'createRequire(import.meta.url)("./weights.ts")';

/** The rule weights are built into a file of their own, which is read on first use, or else into the bundle. */
function ruleWeights({ apart }: { apart: boolean }): Plugin {
  const loading = apart ? LOADS_WEIGHTS.replace("weights.ts", WEIGHTS) : 'require("./weights.ts")';
  return {
    name: "rule-weights",
    transform: { filter: { code: LOADS_WEIGHTS }, handler: (code) => code.replace(LOADS_WEIGHTS, loading) },
  };
}

const common = {
  platform: "node",
  transform: { target: "node20.19" },
  // A built-in that no kept code uses is not loaded.
  treeshake: { moduleSideEffects: "no-external" },
  // ws tries the last two, and does without them.
  external: ["electron", "bufferutil", "utf-8-validate"],
  output: {
    dir: nodeOutput,
    // Node loads this form in a fraction of the time that modules take, and a sandboxed preload can have no other.
    format: "cjs",
    comments: false,
    // Names are kept, so that a stack trace in a bug report can be read.
    minify: { mangle: false, compress: true, codegen: { removeWhitespace: false } },
  },
} satisfies BuildOptions;

function bundleWeights(name: string): Promise<unknown> {
  return build({ ...common, input: WEIGHTS_SOURCE, output: { ...common.output, entryFileNames: name } });
}

/**
 * What runs inside another program is one file, `<id>.cjs`, which needs nothing but Node. A hook starts anew for each
 * prompt, so it has its weights apart. A plugin can outlive an update, and must not meet the next release's weights.
 */
async function bundleProtection(input: string): Promise<void> {
  const id = basename(dirname(input));
  const isHook = (await readFile(input, "utf8")).includes("runHook(");
  const entryFileNames = `protect/${id}.cjs`;
  await build({
    ...common,
    input,
    plugins: [ruleWeights({ apart: isHook })],
    output: { ...common.output, minify: true, entryFileNames, codeSplitting: false, exports: "named" },
  });
  if (isHook) await bundleWeights(`protect/${id}.${WEIGHTS}`);
}

/** Bundles everything that runs on Node, libraries included: `dist` needs no node_modules. */
export async function bundleNode(sources: string[]): Promise<void> {
  const workers = sources.filter((path) => path.endsWith(".worker.ts")).map((path) => [workerName(path), path]);
  const input = { tidemark: "electron/launcher.ts", main: "electron/main.ts", ...Object.fromEntries(workers) };
  await rm(nodeOutput, { recursive: true, force: true });
  const [{ output }] = await Promise.all([
    build({ ...common, input, plugins: [builtWorkers, ruleWeights({ apart: true })] }),
    build({ ...common, input: "electron/preload.ts" }),
    bundleWeights(WEIGHTS),
    ...sources.filter((path) => /protect[\\/][\w-]+[\\/]inside\.ts$/.test(path)).map(bundleProtection),
  ]);
  for (const asset of ["node_modules/tiktoken/tiktoken_bg.wasm", "build/window-icon.png"]) {
    await copyFile(asset, join(nodeOutput, basename(asset)));
  }
  const bundled = output.flatMap((file) => (file.type === "chunk" ? file.moduleIds : []));
  await writeFile(join(nodeOutput, "licenses.md"), collectLicenses(bundled.map((path) => relative(".", path))));
  await chmod(join(nodeOutput, "tidemark.js"), 0o755);
  await writeAppManifest();
}

/** Makes `dist` an app of its own, which Electron runs and electron-builder packs as it is. */
async function writeAppManifest(): Promise<void> {
  const { name, productName, version, description, author, license } = JSON.parse(
    await readFile("package.json", "utf8"),
  );
  const manifest = { name, productName, version, description, author, license, type: "commonjs", main: "node/main.js" };
  await writeFile("dist/package.json", JSON.stringify(manifest, null, 2));
}
