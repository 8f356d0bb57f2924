import { expect, test } from "vitest";
import type { ChatEvent, ChatState } from "../../gateway/contract/chat.ts";
import { findCommand } from "../../gateway/shared/slash-commands.ts";
import { applyChatEvent } from "../data/chat-state.ts";
import { completeCommand } from "./completions.ts";
import { outboxId, planDraftChange, readDraft } from "./draft.ts";

const commands = [
  { name: "/compact", description: "", argument: "focus" },
  { name: "/context", description: "" },
  { name: "/think", description: "", choices: ["off", "low", "high"] },
];
const complete = (text: string) => completeCommand(text, commands).map((completion) => completion.text);

test("commands and their choices complete in any letter case, and a path does not", () => {
  expect(complete("/CO")).toEqual(["/compact", "/context"]);
  expect(complete("/think h")).toEqual(["/think high"]);
  expect(["/etc/hosts", "/compact the plan", "say /co", "/co\nmore"].flatMap(complete)).toEqual([]);
  expect([" /Compact now", "/compact/file", "/compacted"].map((text) => !!findCommand(text, commands))).toEqual([
    true,
    false,
    false,
  ]);
});

test("messages come back in the order of writing, with their images, and once", () => {
  const back = (text: string, sentAt: number, more = {}) => ({
    [outboxId(text)]: { messageId: text, draftId: "trip", text, images: [], sentAt, returned: true, ...more },
  });
  const drafts = {
    trip: "typing",
    ...back("second", 2, { images: ["map"] }),
    ...back("first", 1),
    ...back("still queued", 3, { returned: false }),
    ...back("elsewhere", 4, { draftId: "garden" }),
  };
  const shown = { text: "first\n\nsecond\n\ntyping", images: ["map"] };
  expect(readDraft(drafts, "trip")).toEqual(shown);
  const edited = { ...drafts, ...planDraftChange(drafts, "trip", { text: `${shown.text}!` }) };
  expect(readDraft(edited, "trip")).toEqual({ ...shown, text: `${shown.text}!` });
  expect(edited[outboxId("still queued")]).toBeDefined();
});

test("an event that the state already holds is not applied again", () => {
  const running = { turnId: "turn", phase: "", text: "One", thinking: "", typing: true, notices: [] };
  const state: ChatState = {
    revision: 2,
    model: null,
    thinkingLevel: "off",
    running,
    queued: [],
    resumable: null,
    last: null,
  };
  const delta = (revision: number, text: string, turnId = "turn"): ChatEvent => ({
    type: "chat.delta",
    key: "key",
    revision,
    turnId,
    part: "text",
    delta: text,
  });
  const events: ChatEvent[] = [
    { type: "chat.state", key: "key", state: { ...state, revision: 1, running: null } },
    delta(2, "One"),
    delta(3, " two"),
    delta(3, " two"),
    delta(4, " other", "another turn"),
  ];
  expect(events.reduce(applyChatEvent, state).running?.text).toBe("One two");
});
