import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ChatWindow } from "../../support/model-story.ts";
import { noisePicture, plainPicture } from "../pictures.ts";
import { type Limit, MB, times } from "./limit.ts";
import type { Scene } from "./scene.ts";

async function prepare(scene: Scene, picture: Buffer): Promise<void> {
  writeFileSync(join(scene.app.folder, "picture.png"), picture);
  await new ChatWindow(await scene.launch()).open("Tried");
}

/** How many of the images reach the model, or else why the window refuses them. */
async function attachAndSend({ app, model }: Scene, count: number): Promise<unknown> {
  const window = new ChatWindow(app.page);
  const refusal = window.composer.getByRole("alert");
  await window.composer.locator("input[type=file]").setInputFiles(times(count, () => join(app.folder, "picture.png")));
  await refusal.or(window.button(`Remove image ${count}`)).waitFor({ timeout: 0 });
  if (await refusal.isVisible()) return refusal.textContent();
  await window.send("What are these?");
  const sent = model.waitForRequest(1).then(({ messages }) => messages.at(-1)?.images);
  return Promise.race([sent, refusal.textContent({ timeout: 0 })]);
}

export const windowLimits: Limit[] = [
  {
    name: "window: images of 20 MB",
    sizes: [10, 11, 200],
    arrange: (scene) => prepare(scene, noisePicture(20 * MB)),
    act: attachAndSend,
    within: /^10$/,
    past: /can hold 10 images/,
  },
  {
    name: "window: bytes in an image",
    sizes: [20 * MB, 20 * MB + 1, 200 * MB],
    arrange: (scene, size) => prepare(scene, noisePicture(size)),
    act: (scene) => attachAndSend(scene, 1),
    within: /^1$/,
    past: /larger than 20 MB/,
  },
  {
    name: "window: pixels along a square image",
    sizes: [10_000, 10_001, 20_000],
    arrange: (scene, size) => prepare(scene, plainPicture(size)),
    act: (scene) => attachAndSend(scene, 1),
    within: /^1$/,
    past: /more than 100 megapixels/,
  },
];
