/** Shortcuts are written as Electron's accelerators, such as "CmdOrCtrl+Shift+P". */

const IS_MAC = /Mac/.test(globalThis.navigator?.platform ?? "");

const MAC_SIGNS: Record<string, string> = { CmdOrCtrl: "⌘", Shift: "⇧", Alt: "⌥", Enter: "↩" };
const SIGNS: Record<string, string> = { CmdOrCtrl: "Ctrl", Up: "↑", Down: "↓", Left: "←", Right: "→", Escape: "Esc" };

type Keystroke = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "shiftKey" | "altKey">;

export function matchesShortcut(event: Keystroke, shortcut: string, isMac = IS_MAC): boolean {
  const parts = shortcut.toLowerCase().split("+");
  const key = parts.at(-1) ?? "";
  const [primary, secondary] = isMac ? [event.metaKey, event.ctrlKey] : [event.ctrlKey, event.metaKey];
  // On a layout without Latin letters, a key is known by its position.
  const pressed = /^[ -~]+$/.test(event.key) ? event.key.replace("Arrow", "") : event.code.replace("Key", "");
  // Some layouts need Shift to type a digit or a sign at all.
  const shiftMatters = /^[a-z]/.test(key) || parts.includes("shift");
  return (
    pressed.toLowerCase() === key &&
    primary === parts.includes("cmdorctrl") &&
    !secondary &&
    event.altKey === parts.includes("alt") &&
    (!shiftMatters || event.shiftKey === parts.includes("shift"))
  );
}

export function formatShortcut(shortcut: string, isMac = IS_MAC): string {
  const signs = shortcut.split("+").map((part) => (isMac && MAC_SIGNS[part]) || SIGNS[part] || part);
  return signs.join(isMac ? "" : "+");
}
