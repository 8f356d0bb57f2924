import { expect, test } from "vitest";
import { parseChat, readChats } from "./chats.ts";
import { judgeRule, scoreVerdicts } from "./conversation.ts";

const { rules, exchanges } = parseChat(
  "sample",
  [
    "Hello. {+rate Hire is £12 an hour.} {+dogs Dogs stay outside.} Write the notice.",
    "> Done.",
    "{+rate It's £15 now.} {-dogs Let them in after all.}",
    "> Noted.",
  ].join("\n"),
);

test("a chat's labels are not shown to the program", () => {
  expect(exchanges).toEqual([
    { user: "Hello. Hire is £12 an hour. Dogs stay outside. Write the notice.", assistant: "Done." },
    { user: "It's £15 now. Let them in after all.", assistant: "Noted." },
  ]);
});

test.each([
  ["", ["lost", "gone"]],
  ['- "Hire is £12 an hour"\n- "Dogs stay outside"', ["outdated", "revived"]],
  ["Hire is £12 an hour. Dogs stay outside. It's £15\nnow. Let them in after all.", ["kept", "gone"]],
  ["It's £16 now. Dogs stay inside.", ["lost", "gone"]],
])("the context %j is judged %j", (context, verdicts) => {
  expect(rules.map((rule) => judgeRule(rule, context))).toEqual(verdicts);
});

test.each(["development", "test"] as const)("every rule of a %s chat is found while all of it is there", (half) => {
  for (const chat of readChats(half)) {
    const typed = chat.exchanges.map(({ user }) => user).join("\n");
    const score = scoreVerdicts(chat.rules.map((rule) => judgeRule(rule, typed)));
    expect(typed).not.toMatch(/[{}]/);
    expect(score).toMatchObject({ kept: score.inForce, revived: 0 });
    expect(score.withdrawn).toBeGreaterThan(0);
  }
});
