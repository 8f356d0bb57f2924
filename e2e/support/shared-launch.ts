import { type App, createStoryApp, expect, type LaunchOptions, test } from "./app.ts";

/**
 * For a group of stories that only read: the app is launched once, and its page is reloaded between them.
 * Returns a way to get that app.
 */
export function shareLaunch(options: LaunchOptions, prepare?: (app: App) => Promise<void>): () => App {
  let app: App;
  test.describe.configure({ mode: "default" });
  test.beforeAll(async ({ packaged }) => {
    app = await createStoryApp({ packaged });
    await prepare?.(app);
    await app.launch(options);
  });
  test.afterEach(async () => {
    expect(app.pageErrors).toEqual([]);
    await app.page.evaluate(() => localStorage.clear());
    await app.page.reload();
  });
  test.afterAll(() => app.dispose());
  return () => app;
}
