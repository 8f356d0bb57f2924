import { chmod, copyFile, readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { collectLicenses } from "./licenses.ts";

export const nodeOutput = "dist/node";

const common = {
  bundle: true,
  platform: "node",
  target: "node20.19",
  outdir: nodeOutput,
  // Names are kept, so that a stack trace in a bug report can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  // ws tries the last two, and does without them.
  external: ["electron", "bufferutil", "utf-8-validate"],
  logLevel: "warning",
} satisfies BuildOptions;

/** Named after its whole path, since two folders may each have an `index.worker.ts`. */
function workerName(path: string): string {
  return relative(".", path).replace(/\.ts$/, "").replaceAll(/[\\/]/g, "-");
}

const rewriteSources: Plugin = {
  name: "rewrite-sources",
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      loader: "ts",
      contents: (await readFile(path, "utf8"))
        // The output is flat, so from any chunk a built worker is `./<its name>.js`.
        .replaceAll(
          /(?<=new URL\(\s*")[^"]+\.worker\.ts(?=")/g,
          (worker) => `./${workerName(resolve(dirname(path), worker))}.js`,
        )
        // Only in this form can esbuild drop the unused three quarters of zod, which every start would compile.
        .replace(/^import \{ z \} from "zod"/m, 'import * as z from "zod"'),
    }));
  },
};

/**
 * Split out as a chunk, a CommonJS library would offer only a default export, where Node offers its names too. So each
 * lazy import of a library gets a stand-in chunk, whose `then` makes `import()` resolve to the whole namespace.
 */
const lazyLibraries: Plugin = {
  name: "lazy-libraries",
  setup(bundler) {
    bundler.onResolve({ filter: /^[\w@]/ }, async ({ path, kind, resolveDir }) => {
      if (kind !== "dynamic-import") return undefined;
      const library = await bundler.resolve(path, { kind: "import-statement", resolveDir });
      if (library.external || library.errors.length > 0) return undefined;
      return { path: relative(".", library.path), namespace: "lazy" };
    });
    bundler.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => ({
      resolveDir: process.cwd(),
      contents: `import * as library from ${JSON.stringify(resolve(path))}; export const then = (give) => give(library);`,
    }));
  },
};

/**
 * Imported as a module, a built-in loads at once, and with it every part that Node would have put off: `node:http`
 * brings a whole WebSocket client. So ours come through a stand-in, which loads one when a name is first used.
 */
const lazyBuiltIns: Plugin = {
  name: "lazy-built-ins",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:/, namespace: "file" }, ({ path, importer, kind }) => {
      const isOurs = kind === "import-statement" && !/node_modules[\\/](?!env-paths)/.test(importer);
      // Commander asks for this one at every start, and never uses it here.
      const isUnused = path === "node:child_process" && importer.includes("commander");
      return isOurs || isUnused ? { path, namespace: "built-in" } : undefined;
    });
    bundler.onLoad({ filter: /./, namespace: "built-in" }, ({ path }) => ({
      contents: `let loaded;
        module.exports = Object.create(new Proxy({}, { get: (_, name) => (loaded ??= require("${path}"))[name] }));`,
    }));
  },
};

/** Bundles everything that runs on Node, libraries included: `dist` needs no node_modules. */
export async function bundleNode(sources: string[]): Promise<void> {
  const workers = sources.filter((path) => path.endsWith(".worker.ts"));
  await rm(nodeOutput, { recursive: true, force: true });
  const [{ metafile }] = await Promise.all([
    build({
      ...common,
      entryPoints: [
        { in: "electron/launcher.ts", out: "tidemark" },
        { in: "electron/main.ts", out: "main" },
        ...workers.map((path) => ({ in: path, out: workerName(path) })),
      ],
      format: "esm",
      splitting: true,
      metafile: true,
      plugins: [rewriteSources, lazyLibraries, lazyBuiltIns],
      // CommonJS libraries expect both.
      banner: {
        js: 'const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);',
      },
      define: { __dirname: "import.meta.dirname" },
    }),
    // A sandboxed preload cannot be a module.
    build({ ...common, entryPoints: ["electron/preload.ts"], format: "cjs", outExtension: { ".js": ".cjs" } }),
  ]);
  for (const asset of ["node_modules/tiktoken/tiktoken_bg.wasm", "build/window-icon.png"]) {
    await copyFile(asset, join(nodeOutput, basename(asset)));
  }
  await writeFile(
    join(nodeOutput, "licenses.md"),
    collectLicenses(Object.keys(metafile.inputs).filter((path) => !/^(lazy|built-in):/.test(path))),
  );
  await chmod(join(nodeOutput, "tidemark.js"), 0o755);
  await writeAppManifest();
}

/** Makes `dist` an app of its own, which Electron runs and electron-builder packs as it is. */
async function writeAppManifest(): Promise<void> {
  const { name, productName, version, description, author, license, type } = JSON.parse(
    await readFile("package.json", "utf8"),
  );
  const manifest = { name, productName, version, description, author, license, type, main: "node/main.js" };
  await writeFile("dist/package.json", JSON.stringify(manifest, null, 2));
}
