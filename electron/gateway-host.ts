import { EventEmitter } from "node:events";
import type { MessagePort } from "node:worker_threads";
import pLimit from "p-limit";
import type { RulesLost } from "../gateway/contract/attention.ts";
import type { DesktopSnapshot, DesktopState } from "../gateway/contract/desktop.ts";
import { fromWireError } from "../gateway/contract/errors.ts";
import type { Activity } from "../gateway/contract/home.ts";
import { type GatewayThread, type Opening, opensAlone, startGatewayThread, type Target } from "./gateway-thread.ts";

/** A gateway that dies again this soon after a restart would only go on dying. */
const STEADY_AFTER_MS = 30_000;

interface HostEvents {
  /** Ports to the previous gateway are dead. Comes before `state`. */
  replaced: [];
  state: [DesktopSnapshot];
  activities: [Activity[]];
  rulesLost: [RulesLost];
}

/** Holds the app's one gateway: switches it for another, and restarts it if its thread dies. */
export class GatewayHost extends EventEmitter<HostEvents> {
  /** Says "no-home" until the first gateway has opened; `snapshot` waits for that. */
  current: DesktopSnapshot = { status: "no-home", generation: 0 };
  activities: Activity[] = [];
  readonly #firstOpened: Promise<void>;
  readonly #inTurn = pLimit(1);
  #thread: GatewayThread;
  #restartedAt = Number.NEGATIVE_INFINITY;
  #closed = false;

  constructor(target: Target) {
    super();
    const thread = startGatewayThread(target);
    this.#thread = thread;
    this.#firstOpened = thread.opened.then((opening) => this.#adopt(thread, target, opening));
    void this.#inTurn(() => this.#firstOpened);
  }

  async snapshot(): Promise<DesktopSnapshot> {
    await this.#firstOpened;
    return this.current;
  }

  connect(): MessagePort {
    return this.#thread.connect();
  }

  /** The current gateway stays until the new one is open, and for good if that fails. */
  open(target: Target): Promise<DesktopSnapshot> {
    return this.#inTurn(async () => {
      const thread = startGatewayThread(target);
      const opening = await thread.opened;
      if (opening.status === "failed") {
        await thread.close();
        throw fromWireError(opening.error);
      }
      const previous = this.#thread;
      this.#adopt(thread, target, opening);
      await previous.close();
      return this.current;
    });
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#thread.close();
  }

  #adopt(thread: GatewayThread, target: Target, opening: Opening): void {
    const state: DesktopState =
      opening.status === "failed" ? { status: "failed", home: opening.home, reason: opening.error.message } : opening;
    const isReplacement = thread !== this.#thread;
    this.#thread = thread;
    if (isReplacement) this.emit("replaced");
    this.#setState(state, this.current.generation + Number(isReplacement));
    if (opening.status === "failed" || opening.status === "no-home") return;

    thread.onNews((news) => {
      if (thread !== this.#thread) return;
      if (news.type === "state") this.#setState(news.state, this.current.generation);
      if (news.type === "activity") this.#setActivities(news.activities);
      if (news.type === "attention.rulesLost") this.emit("rulesLost", news);
    });
    const again: Target =
      opening.status === "local" ? { kind: "home", path: opening.home, alone: opensAlone(target) } : target;
    void thread.ended.then((cause) => this.#inTurn(() => this.#recover(thread, again, cause)));
  }

  async #recover(dead: GatewayThread, target: Target, cause: string): Promise<void> {
    if (this.#closed || dead !== this.#thread) return;
    if (Date.now() - this.#restartedAt < STEADY_AFTER_MS) {
      const home = target.kind === "home" ? target.path : "";
      const reason = `Tidemark's background work stopped twice in a row: ${cause}`;
      this.#setState({ status: "failed", home, reason }, this.current.generation + 1);
      return;
    }
    this.#restartedAt = Date.now();
    const thread = startGatewayThread(target);
    this.#adopt(thread, target, await thread.opened);
  }

  #setState(state: DesktopState, generation: number): void {
    if (generation !== this.current.generation) this.#setActivities([]);
    this.current = { ...state, generation };
    this.emit("state", this.current);
  }

  #setActivities(activities: Activity[]): void {
    this.activities = activities;
    this.emit("activities", activities);
  }
}
