import { expect, test, vi } from "vitest";
import { openSession, useView } from "../state/view.ts";
import { followDesktop } from "./follow-desktop.ts";

test("a session opened right after a change of home survives that change's late event", async () => {
  const snapshot = (generation: number) => ({ status: "no-home", generation });
  const subscribe = vi.fn();
  const app = followDesktop({
    gateway: { call: async () => ({}), subscribe: vi.fn() },
    desktop: { call: async (method: string) => snapshot(method === "state" ? 1 : 2), subscribe },
  } as never);
  await vi.waitFor(() => expect(app.state.getState().snapshot).toEqual(snapshot(1)));

  await app.desktop.call("openOwnHome", {});
  openSession({ key: "agent:main:copy" });
  subscribe.mock.calls[0]?.[0]({ type: "state", state: snapshot(2) });
  expect(useView.getState().key).toBe("agent:main:copy");
});
