import { once } from "node:events";
import { createInterface } from "node:readline";
import manifest from "../../../package.json" with { type: "json" };
import { GatewayError, messageOf } from "../../contract/errors.ts";
import { findInstalled, spawnInstalled } from "../../runtime/installed.ts";
import { asRecord, parseRecord, textIn } from "../../shared/json.ts";
import { previewOf } from "../../text.ts";

const PATIENCE_MS = 30_000;

/** Makes one call to the app-server of the user's own Codex, on the state in `folder`, and ends it. */
export async function askAppServer(
  method: string,
  params: object,
  { folder, env }: { folder: string; env: NodeJS.ProcessEnv },
): Promise<Record<string, unknown>> {
  const program = findInstalled("codex", env);
  if (!program) {
    throw new GatewayError(
      "not-found",
      "Only Codex itself can do this, and its `codex` command was not found. Install Codex, or start Tidemark from a terminal in which `codex` runs.",
    );
  }
  const child = spawnInstalled(program, ["app-server"], { env: { ...env, CODEX_HOME: folder }, cwd: folder });
  let complaint = "";
  child.stderr.on("data", (chunk) => (complaint = `${complaint}${chunk}`.slice(-2000)));
  // A program that has ended says why on stderr.
  child.stdin.on("error", () => undefined);
  const send = (message: object): void => void child.stdin.write(`${JSON.stringify(message)}\n`);
  const ended = once(child, "close").catch((error) => (complaint = messageOf(error)));
  const lines = createInterface(child.stdout);
  const timer = setTimeout(() => {
    complaint = `It gave no answer in ${PATIENCE_MS / 1000} seconds.`;
    child.kill();
    lines.close();
    for (const stream of child.stdio) stream?.destroy();
  }, PATIENCE_MS);
  try {
    send({
      id: "start",
      method: "initialize",
      params: { clientInfo: { name: "tidemark", version: manifest.version } },
    });
    for await (const line of lines) {
      const { id, result, error } = parseRecord(line) ?? {};
      if (error) throw explainRefusal(textIn(asRecord(error).message));
      if (id === "call") return asRecord(result);
      if (id !== "start") continue;
      send({ method: "initialized" });
      send({ id: "call", method, params });
    }
  } finally {
    child.stdin.end();
    child.stdout.resume();
    await ended;
    clearTimeout(timer);
  }
  const cause = previewOf(complaint.trim().split("\n").at(-1) ?? "", 300) || "It may need updating.";
  throw new GatewayError("disconnected", `\`${program} app-server\` did not answer. ${cause}`);
}

function explainRefusal(reason: string): GatewayError {
  return reason.includes("active writer")
    ? new GatewayError("busy", "This thread is open in Codex. Close it there, then try again.")
    : new GatewayError("conflict", `Codex refused: ${reason}`);
}
