import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Comparison } from "./compare.ts";
import { expect, test } from "./story.ts";

const SETUPS = {
  "Claude Code": ["claude-code"],
  Codex: ["codex"],
  "Codex with encrypted summaries": ["codex", { encrypted: true }],
  "Codex with its legacy history": ["codex", { thread: { historyMode: "legacy", model: "gpt-5.5" } }],
  pi: ["pi"],
};

for (const [name, [id, options]] of Object.entries(SETUPS)) {
  test(`${name}: tools, compactions, a resume, a fork and a rewind`, async ({ createAgent, gateway }) => {
    const agent = await createAgent(id, options);
    const ours = new Comparison(agent, gateway);
    for (const file of ["CLAUDE.md", "AGENTS.md"]) writeFileSync(join(agent.project, file), "Always indent by two.\n");
    await ours.send("Never touch the vendor folder.");
    const tools = [agent.shell("sleep 0.3; echo slow"), agent.shell("exit 3"), agent.createFile("a.txt", "new")];
    await ours.send("Do three things.", { thinking: "In parallel.", text: "Starting.", tools });
    await ours.send("Go on.", async () => {
      await agent.steer("Use British spelling.");
      return { tools: [agent.shell("echo one")] };
    });
    await agent.compact();
    await ours.send("After the first.");
    await agent.sendAfterAutomaticCompaction("After the second.");
    await ours.expectSame();
    await agent.sendWithMidTurnCompaction("Around the third.");
    await ours.expectSame();
    await ours.send("One more thing.");
    await agent.sendWithOverflow("This is too long.");
    await ours.send("Is it done?");
    expect(agent.summaryRequests.length).toBeGreaterThanOrEqual(3);
    await agent.resume();
    await ours.send("I am back.");
    await agent.fork();
    await ours.send("In the fork.");
    if (!options?.thread) {
      await agent.send("A wrong turn.");
      await agent.rewind();
    }
    await agent.send("A better turn.");
    await ours.expectSame();
    await agent.compact();
    await agent.resume();
    await ours.send("The last.");

    const typed = [
      ...["Never touch the vendor folder.", "Do three things.", "Go on.", "Use British spelling.", "After the first."],
      ...["Fill the window.", "After the second.", "Around the third.", "One more thing.", "This is too long."],
      ...["Is it done?", "I am back.", "In the fork.", "A better turn.", "The last."],
    ];
    expect(await ours.readOwnWords()).toEqual(typed);
  });

  test(`${name}: turns that are stopped, cut short, refused or killed`, async ({ createAgent, gateway }) => {
    const agent = await createAgent(id, options);
    const ours = new Comparison(agent, gateway);
    const later = (act) => void setTimeout(act, 1000);
    await ours.send("First.");
    await agent.send("Stop in a reply.", () => {
      later(() => agent.interrupt());
      return { thinking: "A thought.", text: "Half an answer", hang: true };
    });
    await ours.send("Second.");
    await agent.send("Stop in a thought.", () => {
      later(() => agent.interrupt());
      return { thinking: "Only a thought.", hang: true };
    });
    await ours.send("Third.");
    await agent.send("Stop in a tool.", () => {
      later(() => agent.interrupt());
      return { tools: [agent.shell("sleep 4"), agent.shell("sleep 4")] };
    });
    await ours.send("Fourth.");
    await agent.send("Be refused.", { error: { message: "That is not allowed." } });
    await ours.send("Fifth.");
    await ours.send("Lose the line.", { thinking: "Soon lost.", text: "This breaks", disconnect: true });
    await ours.send("Lose it later.", {
      thinking: "Soon lost.",
      text: "This breaks",
      disconnect: true,
      pieceDelayMs: 100,
    });
    // pi sends back a reply that only thinks, which the model server refuses.
    if (id !== "pi") {
      await agent.send("Say it silently.", { thinking: "Nothing follows." });
      await agent.send("Say it blankly.", { thinking: "A blank follows.", text: "\n\n" });
      await agent.send("Run out in a thought.", { thinking: "This is cut", stop: "length" });
    }
    await agent.send("Run long.", { text: "This is cut", stop: "length" });
    await ours.send("Sixth.");
    await agent.send("Say nothing.", { text: "" });
    await agent.send("Say a blank.", { text: "\n\n" });
    await ours.send("Seventh.", { tools: [{ name: "no_such_tool" }] });
    await agent.send("Be silent.", "NO_REPLY");
    await ours.send("Eighth.");
    const killed = agent.send("Be killed.", () => {
      // Codex's launcher can pass on only a signal that it survives.
      later(() => agent.stop(id === "codex" ? "SIGTERM" : "SIGKILL"));
      return { text: "Running.", tools: [agent.shell("sleep 4")] };
    });
    await killed.catch(() => undefined);
    await agent.stop();
    await agent.send("Ninth.");
    await ours.expectSame();
    await agent.resume();
    await ours.send("Tenth.");
    for (const words of await ours.readOwnWords()) expect(words).toMatch(/^(?:\w+|(?:Stop|Be|Lose|Run|Say) [\w ]+)\.$/);
  });
}
