import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Locator } from "@playwright/test";
import { merge, type RawConfig } from "../../gateway/config/config-file.ts";
import { type App, test as base, expect } from "./app.ts";
import { type ModelServer, startModelServer } from "./model-server.ts";
import { MainWindow } from "./pages.ts";
import { messageLine, writePlainHome } from "./plain-home.ts";

export { expect };
export const FORMATS = ["openai", "anthropic"] as const;

/** A story with a scripted model, which must have found every request valid. */
export const test = base.extend<{ server: ModelServer }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async server({}, use) {
    const server = await startModelServer();
    await use(server);
    await server.close();
    expect(server.rejections()).toEqual([]);
  },
});

/** The window, with the parts that talk to a model. */
export class ChatWindow extends MainWindow {
  readonly composer = this.page.getByRole("region", { name: "Composer" });
  readonly message = this.composer.getByRole("textbox", { name: "Message" });
  readonly live = this.page.getByRole("region", { name: "Reply in progress" });
  readonly preview = this.page.getByRole("region", { name: "Compaction preview" });
  readonly history = this.inspector.getByRole("list", { name: "Compaction history" }).locator("> li");
  readonly dialog = this.page.getByRole("dialog");

  button(name: string | RegExp, within: Locator = this.page.locator("body")): Locator {
    return within.getByRole("button", { name, exact: true });
  }

  async send(text: string): Promise<void> {
    await this.message.fill(text);
    await this.message.press("Enter");
  }

  async chooseCompaction(item: RegExp): Promise<void> {
    await this.button("Compaction options").click();
    await this.page.getByRole("menuitem", { name: item }).click();
  }
}

interface Setting {
  /** The user's and the agent's messages in turn. */
  messages?: string[];
  /** Merged into tidemark.json. */
  configs?: RawConfig[];
}

/** Opens the session "Trip" of a home that also has "Garden". Neither is due for a reset. */
export async function openTrip(
  app: App,
  { messages = ["Hello.", "Hi."], configs = [] }: Setting = {},
): Promise<ChatWindow> {
  const lines = messages
    .map((text, index) =>
      messageLine(`m${index}`, index ? `m${index - 1}` : null, index % 2 ? "assistant" : "user", text),
    )
    .join("");
  const row = { sessionStartedAt: Date.now() + 86_400_000 };
  await writePlainHome(app.home, [
    { label: "Trip", lines, row },
    { label: "Garden", lines, row },
  ]);
  await writeFile(join(app.home, "tidemark.json"), JSON.stringify(configs.reduce((all, part) => merge(all, part), {})));
  const window = new ChatWindow(await app.launch());
  await window.open("Trip");
  return window;
}
