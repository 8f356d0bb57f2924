import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { GatewayError, type TrustRequest } from "../contract/errors.ts";
import { readJsonFile, writeJsonFile } from "../files/json-file.ts";
import { isInside, resolveRealPath } from "../files/paths.ts";
import { homeId, type UserFolders } from "../host/user-folders.ts";
import { asArray } from "../shared/json.ts";

const QUESTIONS: Record<TrustRequest["kind"], string> = {
  key: "send a key of yours to",
  workspace: "let the agent work outside the data folder, in",
  plugin: "run the plugin",
  store: "keep sessions outside the data folder, in",
};

/** What the user has allowed a home's config to do. It is kept outside the home, which could otherwise vouch for itself. */
export class Trust {
  readonly #home: string;
  readonly #path: string;
  /** Tells the home that we created from another that was later put in its place. */
  readonly #idPath: string;

  constructor(folders: UserFolders, home: string) {
    this.#home = home;
    this.#path = join(folders.config, "trust", `${homeId(home)}.json`);
    this.#idPath = join(home, "tidemark", "id.json");
  }

  /** Whether this user's Tidemark created the home, here and not where it was copied from. */
  isOwnHome(): boolean {
    const id = readJsonFile(this.#path)?.createdId;
    return id !== undefined && id === readJsonFile(this.#idPath)?.id;
  }

  /** Throws `needs-trust` until the user has allowed this. */
  require(request: TrustRequest): void {
    if (this.isOwnHome() || asArray(readJsonFile(this.#path)?.allowed).includes(nameOf(request))) return;
    const message = `This data folder's config wants to ${QUESTIONS[request.kind]} ${request.subject}. Tidemark did not create the data folder, so it asks once.`;
    throw new GatewayError("needs-trust", message, { trust: request });
  }

  /** Before the first write. A setting or a link may lead to someone's other files, or to a copied home's original. */
  requireToWrite(paths: readonly string[]): void {
    for (const subject of paths.map(resolveRealPath))
      if (!isInside(this.#home, subject)) this.require({ kind: "store", subject });
  }

  async allow(request: TrustRequest): Promise<void> {
    const record = readJsonFile(this.#path);
    const allowed = [...new Set([...asArray(record?.allowed), nameOf(request)])];
    await writeJsonFile(this.#path, { ...record, home: this.#home, allowed });
  }

  /** For a home that this user's Tidemark has just created. */
  async allowAll(): Promise<void> {
    const id = randomUUID();
    await writeJsonFile(this.#idPath, { id });
    await writeJsonFile(this.#path, { home: this.#home, createdId: id });
  }
}

function nameOf({ kind, subject }: TrustRequest): string {
  return `${kind} ${subject}`;
}
