import type { Locator, Page } from "@playwright/test";
import type { App } from "../../support/app.ts";
import type { Report } from "../report.ts";

// All clocks here run in the app, and plain selectors are used while they do: asking by role would itself stall a page.

export const SESSION_ROW = '[role=treeitem][aria-level="2"][data-group]';
export const TIMELINE = '[role=slider][aria-label="Tokens over time"]';
const STALL_MS = 50;

/** The time of day by which a frame with this element, and this text in it, had been drawn. */
export function paintedAt(page: Page, selector: string, text = ""): Promise<number> {
  return page.evaluate(
    async ([wanted, words]) => {
      const isThere = (): boolean =>
        [...document.querySelectorAll(wanted)].some((one) => one.textContent.includes(words));
      const deadline = Date.now() + 120_000;
      do await new Promise(requestAnimationFrame);
      while (!isThere() && Date.now() < deadline);
      if (!isThere()) throw new Error(`Nothing like ${wanted} came to say "${words}".`);
      // A task queued in a frame's callback runs once that frame is drawn.
      await new Promise((resolve) => setTimeout(resolve));
      return Date.now();
    },
    [selector, text] as const,
  );
}

/** From the page's receipt of the click that `act` makes, to the frame that shows its result. */
export async function timeClick(page: Page, act: () => Promise<void>, selector: string, text: string): Promise<number> {
  const click = await page.evaluateHandle(() => ({
    at: new Promise<number>((resolve) =>
      addEventListener("pointerdown", () => resolve(Date.now()), { capture: true, once: true }),
    ),
  }));
  const [painted] = await Promise.all([paintedAt(page, selector, text), act()]);
  return painted - (await click.evaluate(({ at }) => at));
}

/** Presses a key, and counts the frames up to the first that has this element. */
export async function framesAfterKey(page: Page, key: string, selector: string): Promise<number> {
  const counting = await page.evaluateHandle((wanted) => {
    async function count(): Promise<number> {
      // A shortcut's modifiers go down first.
      await new Promise((resolve) => addEventListener("keydown", ({ key }) => key.length === 1 && resolve(key), true));
      for (let frames = 1; frames < 600; frames++) {
        await new Promise(requestAnimationFrame);
        if (document.querySelector(wanted)) return frames;
      }
      throw new Error(`Nothing like ${wanted} appeared.`);
    }
    return { frames: count() };
  }, selector);
  await page.keyboard.press(key);
  return counting.evaluate(({ frames }) => frames);
}

/** The time between frames while a list is scrolled by so many pixels in each. */
export function scrollFrames(list: Locator, pixels: number): Promise<number[]> {
  return list.evaluate(async (element, step) => {
    const scrolls = (one: Element): boolean =>
      one.scrollHeight > one.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(one).overflowY);
    const scroller = [element, element.parentElement as Element, ...element.querySelectorAll("div")].find(scrolls);
    if (!scroller) throw new Error("The list does not scroll.");
    const gaps: number[] = [];
    for (let last = await new Promise<number>(requestAnimationFrame); gaps.length < 180; ) {
      scroller.scrollTop += step;
      const now = await new Promise<number>(requestAnimationFrame);
      gaps.push(now - last);
      last = now;
    }
    return gaps;
  }, pixels);
}

/** The longest that each process's event loop went without a turn while `work` ran. */
async function longestStalls(app: App, work: () => Promise<unknown>): Promise<{ renderer: number; main: number }> {
  const watch = (): (() => number) => {
    let [last, longest] = [performance.now(), 0];
    const timer = setInterval(() => {
      longest = Math.max(longest, performance.now() - last);
      last = performance.now();
    }, 4);
    return () => {
      clearInterval(timer);
      return longest;
    };
  };
  const [renderer, main] = [await app.page.evaluateHandle(watch), await app.electron.evaluateHandle(watch)];
  await work();
  return { renderer: await renderer.evaluate((stop) => stop()), main: await main.evaluate((stop) => stop()) };
}

export async function reportStalls(
  report: Report,
  app: App,
  during: string,
  work: () => Promise<unknown>,
): Promise<void> {
  const { renderer, main } = await longestStalls(app, work);
  report.limit(`Longest stall of the renderer while ${during}`, renderer, STALL_MS);
  report.limit(`Longest stall of the main process while ${during}`, main, STALL_MS);
}
