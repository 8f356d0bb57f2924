import "./theme/theme.css";
import { createRoot } from "react-dom/client";
import { connectDesktop } from "../gateway/contract/desktop-bridge.ts";
import { DesktopRoot } from "./app/desktop-root.tsx";
import { followDesktop } from "./app/follow-desktop.ts";
import { lazyPart } from "./ui/lazy-part.tsx";

const BrowserRoot = lazyPart(async () => (await import("./app/browser-root.tsx")).BrowserRoot);

createRoot(document.getElementById("root") as HTMLElement).render(
  window.tidemark ? <DesktopRoot app={followDesktop(connectDesktop(window.tidemark))} /> : <BrowserRoot />,
);

// While the list is on its way: without its font, it would be laid out twice.
void document.fonts.load('1em "Inter Variable"');
