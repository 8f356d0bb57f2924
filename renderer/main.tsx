import "./theme/theme.css";
import { notifyManager } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { connectDesktop } from "../gateway/contract/desktop-bridge.ts";
import { DesktopRoot } from "./app/desktop-root.tsx";
import { lazyPart } from "./ui/lazy-part.tsx";

const BrowserRoot = lazyPart(async () => (await import("./app/browser-root.tsx")).BrowserRoot);

// A timer, which is the default, could put a pin on screen a frame late.
notifyManager.setScheduler(queueMicrotask);

createRoot(document.getElementById("root") as HTMLElement).render(
  window.tidemark ? <DesktopRoot {...connectDesktop(window.tidemark)} /> : <BrowserRoot />,
);
