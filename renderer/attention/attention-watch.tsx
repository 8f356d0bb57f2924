import { type ReactNode, useEffect, useRef } from "react";
import { useCommand } from "../commands/registry.ts";
import { useDesktop, useGatewayEvent } from "../data/connection.ts";
import { openSession, showInspectorTab, showScreen, useView } from "../state/view.ts";
import { showToast } from "../ui/toast.tsx";
import { useAttention } from "./use-attention.ts";

/** After this long the user may be reading, though they have touched nothing. */
const OPENING_MS = 10_000;
const INPUTS = ["pointerdown", "keydown", "wheel"];

export function showRules(key: string): void {
  openSession({ key });
  showInspectorTab("rules");
}

/** Opens the window on what needs attention, unless the user has begun something else. */
function useOpening(): void {
  const { items = [], opensFirst, checking = true } = useAttention().data ?? {};
  const isOpening = useRef(true);
  useEffect(() => {
    const end = (): void => {
      isOpening.current = false;
    };
    const timer = setTimeout(end, OPENING_MS);
    for (const input of INPUTS) addEventListener(input, end, { capture: true, passive: true });
    return () => {
      clearTimeout(timer);
      for (const input of INPUTS) removeEventListener(input, end, { capture: true });
    };
  }, []);

  const hasNews = opensFirst && items.length > 0;
  useEffect(() => {
    const { screen, scrollRequest } = useView.getState();
    // A session that was asked for, as by a dropped file, has a request to scroll.
    if (isOpening.current && hasNews && screen === "sessions" && !scrollRequest) showScreen("attention");
    if (hasNews || !checking) isOpening.current = false;
  }, [hasNews, checking]);
}

export function AttentionWatch(): ReactNode {
  const desktop = useDesktop();
  useOpening();
  useCommand({ id: "attention", title: "Needs attention", group: "Go to", run: () => showScreen("attention") });
  useGatewayEvent("attention.rulesLost", ({ key, title, reason }) => {
    // Behind other windows, the system's notification says it.
    if (desktop && !document.hasFocus()) return;
    showToast(`“${title}”: ${reason}`, { title: "Review", run: () => showRules(key) }, `rules ${key}`);
  });
  return null;
}
