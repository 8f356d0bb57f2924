import { createHash, createPublicKey, generateKeyPairSync, sign } from "node:crypto";
import { join } from "node:path";
import { readJsonFile, writeJsonFile } from "../../../files/json-file.ts";
import { homeId, type UserFolders } from "../../../host/user-folders.ts";
import { asString } from "../../../shared/json.ts";

export interface Device {
  deviceId: string;
  publicKeyPem: string;
  privateKeyPem: string;
}

/** The key by which OpenClaw gateways know this user's Tidemark, made on first use. */
export async function loadDevice(folders: UserFolders): Promise<Device> {
  const path = join(folders.config, "openclaw", "device.json");
  let privateKeyPem = asString(readJsonFile(path)?.privateKeyPem);
  if (!privateKeyPem) {
    privateKeyPem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }).toString();
    await writeJsonFile(path, { privateKeyPem });
  }
  const publicKeyPem = createPublicKey(privateKeyPem).export({ type: "spki", format: "pem" }).toString();
  const deviceId = createHash("sha256").update(rawPublicKey(publicKeyPem), "base64url").digest("hex");
  return { deviceId, publicKeyPem, privateKeyPem };
}

export function rawPublicKey(publicKeyPem: string): string {
  return createPublicKey(publicKeyPem).export({ format: "jwk" }).x as string;
}

export function signPayload(privateKeyPem: string, payload: string): string {
  return sign(null, Buffer.from(payload), privateKeyPem).toString("base64url");
}

/** That the user has connected to a home's gateway, and the token that it issued to this device. */
export class Pairing {
  readonly #path: string;

  constructor(folders: UserFolders, home: string) {
    this.#path = join(folders.config, "openclaw", `${homeId(home)}.json`);
  }

  isWanted(): boolean {
    return readJsonFile(this.#path)?.wanted === true;
  }

  deviceToken(): string | undefined {
    return asString(readJsonFile(this.#path)?.deviceToken);
  }

  async save(change: { wanted?: boolean; deviceToken?: string }): Promise<void> {
    const record = readJsonFile(this.#path);
    if (Object.entries(change).some(([name, value]) => record?.[name] !== value)) {
      await writeJsonFile(this.#path, { ...record, ...change });
    }
  }
}
