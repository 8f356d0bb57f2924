import { randomBytes } from "node:crypto";
import { fileURLToPath } from "node:url";
import { type Command, InvalidArgumentError, Option } from "commander";
import { messageOf } from "../../contract/errors.ts";
import { userFolders } from "../../host/user-folders.ts";
import { type JoinedHome, joinHome } from "../../server/join-home.ts";
import { listenAsUsual, type WebAddress } from "../../server/usual-address.ts";
import type { WebServer } from "../../server/web-server.ts";
import { examples, wholeNumber } from "../arguments.ts";
import { withGateway } from "../kit.ts";
import { warn } from "../output.ts";
import { onInterrupt } from "../terminal.ts";

interface ServeOptions {
  host: string;
  port: number;
  token?: string;
  publicUrl?: URL[];
  remember?: boolean;
}

const DEFAULT_PORT = 8437;

export function addServeCommand(program: Command): void {
  program
    .command("serve")
    .description("run Tidemark without a window, and offer its interface to a browser")
    .option("--port <number>", "the port; 0 takes any free one", wholeNumber(0, 65_535), DEFAULT_PORT)
    .option("--host <address>", "the address to listen on", parseHost, "127.0.0.1")
    .addOption(
      new Option("--token <token>", "what clients must show; a new one is made if none is given").env("TIDEMARK_TOKEN"),
    )
    .option("--remember", "use the port and the token with which this data folder was first served this way")
    .option("--public-url <url>", "where a TLS proxy offers this server; may be repeated", addPublicUrl)
    .addHelpText("after", examples("tidemark serve", "tidemark serve --public-url https://tidemark.example.com"))
    .action(serve);
}

/** To Node an empty host means every interface, and an unset shell variable must not mean that. */
function parseHost(text: string): string {
  if (text.trim()) return text.trim();
  throw new InvalidArgumentError("It should be an address, such as 127.0.0.1.");
}

function addPublicUrl(text: string, earlier: URL[] = []): URL[] {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return [...earlier, new URL(text)];
  throw new InvalidArgumentError("It should be an address such as https://tidemark.example.com.");
}

async function joinSample(): Promise<JoinedHome> {
  const home = await (await import("../../sample/ensure-sample.ts")).ensureSample();
  const { openGateway } = await import("../../gateway.ts");
  return joinHome({ home, listen: true, open: (yieldTo) => openGateway({ home, resident: true, yieldTo }) });
}

async function serve(
  { host, port, token: given, publicUrl = [], remember }: ServeOptions,
  command: Command,
): Promise<void> {
  // A token that the user chose is not stored.
  const fresh = { port, token: randomBytes(24).toString("base64url") };
  let serverClosed: Promise<void> | undefined;
  let sample: Promise<JoinedHome> | undefined;

  function openSample(): Promise<JoinedHome> {
    sample ??= joinSample().catch((error) => {
      warn(`The sample could not be opened: ${messageOf(error)}`);
      sample = undefined;
      throw error;
    });
    return sample;
  }

  await withGateway(command, { create: true, resident: true }, async ({ direct, status, report }) => {
    const { listenOnWeb } = await import("../../server/web-server.ts");
    const interfaceFolder = fileURLToPath(new URL("../renderer/", import.meta.url));
    async function listen({ port, token }: WebAddress): Promise<WebServer & { token: string }> {
      const options = { host, port, token: given ?? token, proxies: publicUrl, interfaceFolder, openSample };
      return { ...(await listenOnWeb(direct, options)), token };
    }
    const server = await (remember
      ? listenAsUsual({ home: status.path, folders: userFolders(), fresh }, listen)
      : listen(fresh));
    const interrupted = new Promise<void>((resolve) => onInterrupt(resolve));

    // A browser never sends the fragment to a server. A token that the user chose is not printed at all.
    const fragment = given ? "" : `#token=${server.token}`;
    const [url, ...publicUrls] = [server.url, ...publicUrl].map((address) => `${address}${fragment}`);
    if (!server.loopback)
      warn(`Warning: ${host} is open to the network without encryption. Prefer SSH or a TLS proxy.`);
    report({ url, publicUrls, home: status.path, pid: process.pid }, () =>
      [
        `Serving ${status.path} at`,
        "",
        ...[url, ...publicUrls].map((line) => `  ${line}`),
        "",
        "Ctrl-C stops it.",
      ].join("\n"),
    );

    await interrupted;
    // Not awaited here: running calls end only when the gateway, closing next, stops their work.
    serverClosed = server.close();
  });
  await (await sample)?.close();
  await serverClosed;
}
