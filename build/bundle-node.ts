import { chmod, copyFile, readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { type BuildOptions, build, type Plugin } from "rolldown";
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

const common = {
  platform: "node",
  transform: { target: "node20.19" },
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

/** What runs inside another program is one file for each, `<id>.cjs`, which needs nothing but Node. */
export async function bundleProtection(ids: string[], folder: string): Promise<void> {
  const bundle = (id: string): Promise<unknown> =>
    build({
      ...common,
      input: `gateway/protect/${id}/inside.ts`,
      // A hook parses all of this at each run.
      output: {
        ...common.output,
        minify: true,
        dir: folder,
        entryFileNames: `${id}.cjs`,
        codeSplitting: false,
        exports: "named",
      },
    });
  await Promise.all(ids.map(bundle));
}

/** Bundles everything that runs on Node, libraries included: `dist` needs no node_modules. */
export async function bundleNode(sources: string[]): Promise<void> {
  const workers = sources.filter((path) => path.endsWith(".worker.ts")).map((path) => [workerName(path), path]);
  const input = { tidemark: "electron/launcher.ts", main: "electron/main.ts", ...Object.fromEntries(workers) };
  await rm(nodeOutput, { recursive: true, force: true });
  const [{ output }] = await Promise.all([
    build({ ...common, input, plugins: [builtWorkers] }),
    build({ ...common, input: "electron/preload.ts" }),
    bundleProtection(
      sources.flatMap((path) => /protect[\\/]([\w-]+)[\\/]inside\.ts$/.exec(path)?.[1] ?? []),
      join(nodeOutput, "protect"),
    ),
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
