import { appendFile, mkdtemp, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { GatewayError } from "../contract/errors.ts";
import type { HandlersOf } from "../contract/method.ts";
import type { uploadMethods } from "../contract/uploads.ts";
import type { Core, Feature } from "../core.ts";
import { makeFolder } from "../files/durable.ts";

const MAX_UPLOAD_BYTES = 2 * 2 ** 30;
const NAME_CHARS = 60;

/** Files on their way in from a browser. They wait in the cache folder, never in the home. */
export function createUploads({ folders }: Pick<Core, "folders">): Feature<keyof typeof uploadMethods> {
  /** By path: how many bytes are still to come. */
  const awaited = new Map<string, number>();

  async function discard(path: string): Promise<void> {
    if (awaited.delete(path)) await rm(dirname(path), { recursive: true, force: true });
  }

  const handlers: HandlersOf<typeof uploadMethods> = {
    async "upload.start"({ name, bytes }) {
      if (bytes > MAX_UPLOAD_BYTES) {
        const advice = "Copy it to the server, and use tidemark import there.";
        throw new GatewayError("too-large", `A browser can import 2 GB at most. ${advice}`);
      }
      await makeFolder(folders.cache);
      // The name is kept, as far as it is safe, because the new session's key is made from it.
      const safeName = name.slice(0, NAME_CHARS).replace(/^\.|[^\p{L}\p{N}.]/gu, "-");
      const path = join(await mkdtemp(join(folders.cache, "upload-")), safeName);
      awaited.set(path, bytes);
      await writeFile(path, "", { mode: 0o600 });
      return { path };
    },
    async "upload.append"({ path, data }) {
      const piece = Buffer.from(data, "base64");
      const room = awaited.get(path);
      if (room === undefined) throw new GatewayError("not-found", "That upload has ended. Choose the file again.");
      if (piece.length > room) throw new GatewayError("too-large", "The file has grown. Choose it again.");
      awaited.set(path, room - piece.length);
      await appendFile(path, piece);
    },
    "upload.discard": ({ path }) => discard(path),
  };
  return { handlers, close: async () => void (await Promise.all([...awaited.keys()].map(discard))) };
}
