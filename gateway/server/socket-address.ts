import { randomBytes } from "node:crypto";
import { existsSync, linkSync, lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { GatewayError } from "../contract/errors.ts";
import { hasCode } from "../files/errors.ts";
import { resolveRealPath } from "../files/paths.ts";
import { homeId, userFolders } from "../host/user-folders.ts";

export interface SocketAddress {
  path: string;
  /** Where the path alone keeps nobody out, a client's first line must be this. */
  secret?: string;
}

/** macOS allows no more, and a longer path would be cut short without a word. */
const MAX_SOCKET_PATH_BYTES = 103;

/** Where the owner of a home answers. Every spelling of the home's path gives the same address. */
export function socketAddress(home: string, env: NodeJS.ProcessEnv = process.env): SocketAddress {
  const folder = userFolders(env).runtime;
  if (process.platform === "win32") {
    // Pipes share one namespace among all users, so the name must not be guessable either.
    const secret = userSecret(folder);
    return { path: `\\\\.\\pipe\\tidemark-${homeId(secret + resolveRealPath(home).toLowerCase())}`, secret };
  }
  const name = `${homeId(resolveRealPath(home))}.sock`;
  const fits = Buffer.byteLength(join(folder, name)) <= MAX_SOCKET_PATH_BYTES;
  return { path: join(privateFolder(fits ? folder : userFolders({}).runtime), name) };
}

function privateFolder(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0) return folder;
  throw new GatewayError(
    "storage",
    `${folder} holds Tidemark's sockets, so it must be a folder that you own and nobody else can open (mode 700).`,
  );
}

function userSecret(folder: string): string {
  const path = join(folder, "pipe-secret");
  if (!existsSync(path)) {
    const draft = `${path}.${process.pid}`;
    mkdirSync(folder, { recursive: true });
    writeFileSync(draft, randomBytes(32).toString("hex"), { mode: 0o600 });
    try {
      // Of several first runs exactly one wins, and none reads a half-written file.
      linkSync(draft, path);
    } catch (error) {
      if (!hasCode(error, "EEXIST")) throw error;
    } finally {
      rmSync(draft);
    }
  }
  return readFileSync(path, "utf8");
}
