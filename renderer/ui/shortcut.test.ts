import { expect, test } from "vitest";
import { formatShortcut, matchesShortcut } from "./shortcut.ts";

const press = (key: string, rest = {}) => ({
  key,
  code: "",
  ctrlKey: false,
  metaKey: false,
  shiftKey: false,
  altKey: false,
  ...rest,
});

test("the main modifier is Command on a Mac and Control elsewhere", () => {
  expect(matchesShortcut(press("k", { metaKey: true }), "CmdOrCtrl+K", true)).toBe(true);
  expect(matchesShortcut(press("k", { ctrlKey: true }), "CmdOrCtrl+K", true)).toBe(false);
  expect(matchesShortcut(press("k", { ctrlKey: true }), "CmdOrCtrl+K", false)).toBe(true);
  expect(formatShortcut("CmdOrCtrl+Shift+P", true)).toBe("⌘⇧P");
  expect(formatShortcut("CmdOrCtrl+Shift+P", false)).toBe("Ctrl+Shift+P");
});

test("Shift tells two shortcuts apart", () => {
  expect(matchesShortcut(press("F", { ctrlKey: true, shiftKey: true }), "CmdOrCtrl+F", false)).toBe(false);
  expect(matchesShortcut(press("F6", { shiftKey: true }), "F6", false)).toBe(false);
});

test("shortcuts work on German and Russian layouts", () => {
  expect(matchesShortcut(press("/", { ctrlKey: true, shiftKey: true }), "CmdOrCtrl+/", false)).toBe(true);
  expect(matchesShortcut(press("л", { ctrlKey: true, code: "KeyK" }), "CmdOrCtrl+K", false)).toBe(true);
});
