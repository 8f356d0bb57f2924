import { createHash } from "node:crypto";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Delivery, TurnOutcome } from "../../../contract/chat.ts";
import { GatewayError, messageOf, toWireError } from "../../../contract/errors.ts";
import type { Core } from "../../../core.ts";
import { ignoreMissing } from "../../../files/errors.ts";
import { readJsonFile, writeJsonFile } from "../../../files/json-file.ts";
import { statIfPresent } from "../../../files/stamp.ts";
import { homeId } from "../../../host/user-folders.ts";
import type { Chats } from "./chats.ts";
import { type Submission, withoutQueueing } from "./queue.ts";

const KEPT_RECEIPTS = 5000;
const PRUNE_EVERY = 500;

type ReceiptsCore = Pick<Core, "home" | "folders" | "sessions" | "log">;

interface MessageAddress {
  key: string;
  messageId: string;
}

interface Receipt {
  /** Of the text, to tell a repeat from another message under the same id. */
  digest?: string;
  withdrawn?: boolean;
  /** Noted before the message is written there, so it counts only if that entry exists. */
  entry?: { transcriptId: string; entryId: string };
}

interface Admission {
  digest?: string;
  submission: Submission<TurnOutcome | undefined>;
}

const hash = (text: string): string => createHash("sha256").update(text).digest("hex");

/**
 * Settles each message id once: its message is either sent or its sender's again, whoever asks and however often.
 * A receipt is a small file outside the home, and holds none of the message's words.
 */
export class Receipts {
  readonly #core: ReceiptsCore;
  readonly #chats: Chats;
  readonly #folder: string;
  /** By their receipts' paths: the messages whose turns have not ended. */
  readonly #unsettled = new Map<string, { digest?: string; admission: Promise<Admission> }>();
  #written = 0;

  constructor(core: ReceiptsCore, chats: Chats) {
    this.#core = core;
    this.#chats = chats;
    this.#folder = join(core.folders.config, "receipts", homeId(core.home));
  }

  /** Submits a message, unless its id is known. Then the answer is about the first one. */
  async admit(
    { key, messageId, text }: { key: string; messageId?: string; text: string },
    submit: () => Promise<Submission>,
  ): Promise<Admission["submission"]> {
    if (!messageId) return submit();
    const digest = hash(text);
    const first = await this.#admitOnce({ key, messageId }, digest, submit);
    if (first.digest && first.digest !== digest)
      throw new GatewayError("conflict", `Another message was sent with the id ${messageId}. Give this one its own.`);
    return first.submission;
  }

  /** Waits for a message's turn to end. An unknown id is withdrawn, as its message may still be on its way here. */
  async follow(message: MessageAddress): Promise<Delivery> {
    const { submission } = await this.#admitOnce(message, undefined, async () => withoutQueueing(withdrawal(message)));
    // Only a command that was refused rejects.
    const outcome = await submission.outcome.catch((error) => refusal(message, error));
    const sent = outcome?.unsent === undefined;
    if (sent || !outcome?.error) return { sent, outcome: this.#lastOutcome(message) ?? outcome };
    // A refusal leaves the id free for another try. Asking again spends it, before we say that it was not sent.
    const again = await this.follow(message);
    return again.sent ? again : { sent, outcome };
  }

  /** Call before writing the message as this entry: a crash between the two then leaves no doubt. */
  expectEntry(message: MessageAddress, entry: Receipt["entry"]): Promise<void> {
    return this.#write(message, { entry });
  }

  /** Notes what has already happened, so a failure to do so fails nothing else. */
  async confirm(message: MessageAddress, receipt: Receipt = {}): Promise<void> {
    await this.#write(message, receipt).catch((error) =>
      this.#core.log.warn("a receipt was not stored", { key: message.key, error: messageOf(error) }),
    );
  }

  #admitOnce(
    message: MessageAddress,
    digest: string | undefined,
    submit: () => Promise<Submission>,
  ): Promise<Admission> {
    const path = this.#pathFor(message);
    const known = this.#unsettled.get(path);
    if (known) return known.admission;
    const admission = this.#recall(message).then(
      async (earlier): Promise<Admission> => earlier ?? { digest, submission: this.#watch(message, await submit()) },
    );
    this.#unsettled.set(path, { digest, admission });
    return admission.then(
      (admitted) => {
        const outcome = admitted.submission.outcome.finally(() => this.#unsettled.delete(path));
        // The caller may not wait for the outcome.
        outcome.catch(() => undefined);
        return { ...admitted, submission: { ...admitted.submission, outcome } };
      },
      (error) => {
        this.#unsettled.delete(path);
        throw error;
      },
    );
  }

  /** A refusal leaves no receipt: the same message may come again once its cause is put right. */
  #watch(message: MessageAddress, { taken, outcome }: Submission): Submission {
    const noted = outcome.then(async (ended) => {
      if (ended.status === "command") await this.confirm(message);
      else if (ended.unsent !== undefined && !ended.error) await this.confirm(message, { withdrawn: true });
      return ended;
    });
    return { taken, outcome: noted };
  }

  async #recall(message: MessageAddress): Promise<Admission | undefined> {
    const receipt: Receipt | undefined = readJsonFile(this.#pathFor(message));
    if (!receipt || (receipt.entry && !(await this.#wasWritten(message.key, receipt.entry)))) return undefined;
    const outcome = receipt.withdrawn ? withdrawal(message) : this.#lastOutcome(message);
    return { digest: receipt.digest, submission: withoutQueueing(outcome) };
  }

  async #wasWritten(key: string, { transcriptId, entryId }: NonNullable<Receipt["entry"]>): Promise<boolean> {
    try {
      const { transcript } = await this.#core.sessions.open({ key, transcriptId });
      return await transcript.query((tree) => tree.find(entryId) !== undefined);
    } catch (error) {
      // What was deleted with its session must not come back.
      if (toWireError(error).code === "not-found") return true;
      throw error;
    }
  }

  #lastOutcome({ key, messageId }: MessageAddress): TurnOutcome | undefined {
    const { last } = this.#chats.state(key);
    return last?.turnId === messageId ? last : undefined;
  }

  async #write(message: MessageAddress, receipt: Receipt): Promise<void> {
    if (this.#written++ % PRUNE_EVERY === 0) await this.#prune();
    const path = this.#pathFor(message);
    await writeJsonFile(path, { ...receipt, digest: this.#unsettled.get(path)?.digest });
  }

  async #prune(): Promise<void> {
    const names = (await readdir(this.#folder).catch(ignoreMissing)) ?? [];
    if (names.length < KEPT_RECEIPTS + PRUNE_EVERY) return;
    const newestFirst = names
      .map((name) => join(this.#folder, name))
      .map((path) => ({ path, time: statIfPresent(path)?.mtimeMs ?? 0 }))
      .sort((a, b) => b.time - a.time);
    await Promise.all(newestFirst.slice(KEPT_RECEIPTS).map(({ path }) => rm(path, { force: true })));
  }

  #pathFor({ key, messageId }: MessageAddress): string {
    return join(this.#folder, `${hash(JSON.stringify([key, messageId]))}.json`);
  }
}

function withdrawal({ key, messageId }: MessageAddress): TurnOutcome {
  return { key, turnId: messageId, status: "stopped", reply: "", unsent: "", notices: [] };
}

function refusal(message: MessageAddress, error: unknown): TurnOutcome {
  return { ...withdrawal(message), status: "failed", error: toWireError(error) };
}
