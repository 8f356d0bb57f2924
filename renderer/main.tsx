import "./theme/theme.css";
import { createRoot } from "react-dom/client";
import { connectDesktop } from "../gateway/contract/desktop-bridge.ts";
import { formatNumber } from "../gateway/shared/format-number.ts";
import { DesktopRoot } from "./app/desktop-root.tsx";
import { followDesktop } from "./app/follow-desktop.ts";
import { lazyPart } from "./ui/lazy-part.tsx";

const BrowserRoot = lazyPart(async () => (await import("./app/browser-root.tsx")).BrowserRoot);

createRoot(document.getElementById("root") as HTMLElement).render(
  window.tidemark ? <DesktopRoot app={followDesktop(connectDesktop(window.tidemark))} /> : <BrowserRoot />,
);

// While the list is on its way. Without its font it would be laid out twice, and a first number loads locale data.
void document.fonts.load('1em "Inter Latin"');
setTimeout(formatNumber, 0, 0);
