import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";

/** Gives this process and its children an X server of their own. Returns the way to stop it. */
export async function startVirtualDisplay(): Promise<() => void> {
  // With no window left, the server would otherwise reset, and refuse a launch that came at that moment.
  const args = ["-displayfd", "3", "-screen", "0", "1920x1200x24", "-nolisten", "tcp", "-noreset"];
  const server = spawn("Xvfb", args, { stdio: ["ignore", "ignore", "ignore", "pipe"] });
  const [number] = await once(server.stdio[3] as Readable, "data");
  process.env.DISPLAY = `:${String(number).trim()}`;
  return () => void server.kill();
}
