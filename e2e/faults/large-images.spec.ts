import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, openTrip, test } from "../support/model-story.ts";
import { noisePicture } from "./pictures.ts";

test("ten large images reach the model, and a damaged one is named", async ({ app, server }) => {
  const window = await openTrip(app, { configs: [server.config()] });
  const input = window.composer.locator("input[type=file]");
  await input.setInputFiles({ name: "cut.png", mimeType: "image/png", buffer: Buffer.from("Not a picture") });
  await expect(window.composer.getByRole("alert")).toContainText("cut.png is damaged");
  const photo = join(app.folder, "photo.png");
  await writeFile(photo, noisePicture(1_500_000));
  await input.setInputFiles(Array(10).fill(photo));
  await expect(window.button("Remove image 10")).toBeVisible();
  await window.send("What are these?");
  await expect.poll(() => server.requests[0]?.messages.at(-1)?.images).toBe(10);
});
