import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { GatewayError } from "../contract/errors.ts";
import { makeFolder } from "../files/durable.ts";
import { readJsonFile, writeJsonFile } from "../files/json-file.ts";
import { acquireLock, type Lock } from "../files/lock.ts";
import { isReadOnly } from "../files/paths.ts";
import { asNumber } from "../shared/json.ts";
import type { RunningOpenClaw } from "../sources/openclaw/presence.ts";
import type { Trust } from "./trust.ts";

/** The version of what we store: the `tidemark/` folder and our entries in transcripts. */
const FORMAT_VERSION = 1;
const PATIENCE_MS = 60_000;

export interface OwnershipOptions {
  home: string;
  trust: Trust;
  findOpenClaw: () => RunningOpenClaw | undefined;
  /** Where the stores are that config names. */
  storeFolders: () => string[];
  /** The first write has made the home, which was missing or empty. */
  onCreated: () => void;
  /** Asked while another process owns the home; true ends the wait. */
  yieldTo?: () => Promise<boolean>;
}

/** The right to write a home: taken before the first write, checked before each, and held until the gateway closes. */
export class Ownership {
  /** `tidemark/` in the home, which OpenClaw ignores. */
  readonly folder: string;
  readonly findOpenClaw: OwnershipOptions["findOpenClaw"];
  readonly #options: OwnershipOptions;
  readonly #markerPath: string;
  #lock: Lock | undefined;
  #taking: Promise<void> | undefined;
  #released = false;

  constructor(options: OwnershipOptions) {
    this.#options = options;
    this.findOpenClaw = options.findOpenClaw;
    this.folder = join(options.home, "tidemark");
    this.#markerPath = join(this.folder, "home.json");
  }

  /** Whether the home's folder is there, with anything in it. */
  exists(): boolean {
    return existsSync(this.#options.home) && readdirSync(this.#options.home).length > 0;
  }

  /** Whether Tidemark made this home. */
  created(): boolean {
    return readJsonFile(this.#markerPath)?.created === true;
  }

  /** Why we may not write now, if we may not. */
  obstacle(): string | undefined {
    const openclaw = this.findOpenClaw();
    if (openclaw && !openclaw.isGateway) {
      return `An OpenClaw command (process ${openclaw.pid}) is working on this data folder. Try again when it has finished.`;
    }
    if (openclaw) {
      return `An OpenClaw gateway (process ${openclaw.pid}) is running on this data folder, so Tidemark writes none of its files. Connect to it, or stop it.`;
    }
    if (this.#lock) return undefined;
    const version = asNumber(readJsonFile(this.#markerPath)?.formatVersion) ?? FORMAT_VERSION;
    if (version > FORMAT_VERSION)
      return `A newer Tidemark wrote this data folder (format ${version}). Update to change it.`;
    return isReadOnly(this.#options.home) ? `${this.#options.home} is read-only.` : undefined;
  }

  check(): void {
    if (this.#released) throw new GatewayError("disconnected", "Tidemark has closed.");
    const obstacle = this.obstacle();
    if (obstacle) throw new GatewayError("read-only", obstacle);
  }

  /** Call before every write to the home. */
  async claim(): Promise<void> {
    this.check();
    if (!this.#taking && this.#lock?.isHeld()) return;
    this.#taking ??= this.#take().finally(() => {
      this.#taking = undefined;
    });
    await this.#taking;
    this.check();
  }

  release(): void {
    this.#released = true;
    this.#lock?.release();
  }

  async #take(): Promise<void> {
    const { home, trust, storeFolders, yieldTo } = this.#options;
    trust.requireToWrite([this.folder, join(this.folder, "trash"), ...storeFolders()]);
    await makeFolder(this.folder);
    this.#lock = undefined;
    const lock = await acquireLock(join(this.folder, "lock"), {
      acquireTimeoutMs: PATIENCE_MS,
      staleMs: Number.POSITIVE_INFINITY,
      subject: `The data folder ${home}`,
      giveUp: async () => this.#released || ((await yieldTo?.()) ?? false),
    });
    try {
      // The owner that we waited for may have been a newer Tidemark.
      this.check();
      if (!existsSync(this.#markerPath)) await this.#mark();
      this.check();
    } catch (error) {
      lock.release();
      throw error;
    }
    this.#lock = lock;
  }

  async #mark(): Promise<void> {
    const { home, trust, onCreated } = this.#options;
    const created = readdirSync(home).length === 1;
    if (created) await trust.allowAll();
    await writeJsonFile(this.#markerPath, { formatVersion: FORMAT_VERSION, created });
    if (created) onCreated();
  }
}
