import { join } from "node:path";
import { toWireError } from "../contract/errors.ts";
import { readJsonFile, writeJsonFile } from "../files/json-file.ts";
import { homeId, type UserFolders } from "../host/user-folders.ts";
import { asNumber, asString } from "../shared/json.ts";

const NEARBY_PORTS = 10;

export interface WebAddress {
  port: number;
  token: string;
}

/**
 * Listens where this home was served before, and remembers `fresh` the first time. An open page can then reconnect,
 * and a browser finds its drafts, which it stores by port.
 */
export async function listenAsUsual<Server extends { url: string; close(): Promise<void> }>(
  { home, folders, fresh }: { home: string; folders: UserFolders; fresh: WebAddress },
  listen: (address: WebAddress) => Promise<Server>,
): Promise<Server> {
  const path = join(folders.config, "served", `${homeId(home)}.json`);
  const stored = readJsonFile(path);
  const [usualPort, token] = [asNumber(stored?.port), asString(stored?.token)];
  if (!usualPort || !token) {
    const server = await listen(fresh);
    const address = { ...fresh, port: Number(new URL(server.url).port) };
    await writeJsonFile(path, address).catch(async (error) => {
      await server.close();
      throw error;
    });
    return server;
  }
  // While another program has the port, the next free one is the same each time too.
  for (let port = usualPort; ; port++) {
    try {
      return await listen({ port, token });
    } catch (error) {
      if (toWireError(error).code !== "busy" || port === usualPort + NEARBY_PORTS) throw error;
    }
  }
}
