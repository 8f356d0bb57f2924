/**
 * Call before any output or write in a command that needs node:sqlite, zstd, a model or OpenClaw's client.
 * On a Node older than 22.19 it never returns: the same command line runs on Electron's Node instead.
 */
export async function ensureModernNode(): Promise<void> {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major > 22 || (major === 22 && minor >= 19)) return;

  const { ensureElectron } = await import("../runtime/electron-binary.ts");
  const { runProgram } = await import("../runtime/programs.ts");
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: "1" };
  process.exit(await runProgram(ensureElectron(), process.argv.slice(1), { env }));
}
