import { type FileHandle, open, readFile } from "node:fs/promises";
import { StringDecoder } from "node:string_decoder";
import { setTimeout as sleep } from "node:timers/promises";
import { ignoreMissing } from "../files/errors.ts";
import { statIfPresent } from "../files/stamp.ts";

const POLL_MS = 200;

/**
 * The log's lines in batches: first all that exist, the rotated file's included; then, while `isFollowing`, what is
 * added. The file stays open meanwhile, so lines written just before a rotation are not missed.
 */
export async function* readLog(path: string, isFollowing: () => boolean): AsyncGenerator<string[]> {
  const decoder = new StringDecoder();
  let unfinished = (await readFile(`${path}.1`, "utf8").catch(ignoreMissing)) ?? "";
  let file: FileHandle | undefined;
  try {
    for (;;) {
      file ??= await open(path).catch(ignoreMissing);
      const rotated = file && (await file.stat()).ino !== statIfPresent(path)?.ino;
      const lines = (unfinished + (file ? decoder.write(await file.readFile()) : "")).split("\n");
      unfinished = lines.pop() ?? "";
      yield lines.filter(Boolean);
      if (rotated) {
        await file?.close();
        file = undefined;
      }
      if (!isFollowing()) return;
      await sleep(POLL_MS);
    }
  } finally {
    await file?.close();
  }
}
