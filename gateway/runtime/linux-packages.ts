import { spawnSync } from "node:child_process";
import { isRoot } from "./chromium.ts";
import { isOnPath } from "./programs.ts";

/** Debian 13 and Ubuntu 24.04 renamed two of these. */
const ELECTRON_LIBRARIES = "libgtk-3-0t64 | libgtk-3-0, libasound2t64 | libasound2, libnss3, libgbm1";
const VIRTUAL_DISPLAY = "xvfb, xauth, fonts-noto-color-emoji, fonts-wqy-microhei";

export function hasDisplay(): boolean {
  return process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

export function ensureElectronLibraries(executable: string): void {
  const linked = spawnSync("ldd", [executable], { encoding: "utf8" }).stdout ?? "";
  const missing = linked.match(/\S+(?= => not found)/g);
  if (missing)
    installPackages(ELECTRON_LIBRARIES, `Electron needs system libraries (${[...new Set(missing)].join(", ")})`);
}

export function ensureVirtualDisplay(): void {
  if (!isOnPath("xvfb-run") || !isOnPath("xauth"))
    installPackages(VIRTUAL_DISPLAY, "Without a display, this needs Xvfb");
}

function installPackages(packages: string, need: string): void {
  if (!isOnPath("apt-get")) throw new Error(`${need}. Install them with your package manager.`);
  const install = `apt-get satisfy -y -qq --no-install-recommends "${packages}"`;
  if (!isRoot()) throw new Error(`${need}. Run this, then try again:\n\n  sudo ${install}\n`);

  console.error(`${need}. Installing…`);
  const { status, stderr } = spawnSync(`apt-get update -qq; ${install}`, {
    shell: true,
    encoding: "utf8",
    env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
  });
  if (status !== 0) throw new Error(`${need}, and installing failed:\n${stderr}`);
}
