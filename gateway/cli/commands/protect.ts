import type { Command } from "commander";
import { GatewayError } from "../../contract/errors.ts";
import type { AgentProtection, PlannedChange, ProtectionPlan, ProtectionState } from "../../contract/protect.ts";
import { formatCount } from "../../shared/format-number.ts";
import { examples } from "../arguments.ts";
import { formatAge, formatTable } from "../format.ts";
import { withGateway } from "../kit.ts";
import { print, warn } from "../output.ts";
import { canAsk, confirm } from "../terminal.ts";

const STATES: Record<ProtectionState, string> = {
  off: "off",
  waiting: "on, not run yet",
  "needs-action": "NEEDS YOU",
  protected: "protected",
  failing: "FAILING",
};

export function addProtectCommand(program: Command): void {
  program
    .command("protect")
    .description("keep your rules through an agent's own compactions; with no id, show the state of each")
    .argument("[id]", "openclaw, claude-code, codex or pi")
    .option("--off", "remove the protection")
    .option("--yes", "make the changes without asking")
    .addHelpText(
      "after",
      examples("tidemark protect", "tidemark protect claude-code", "tidemark protect pi --off --yes"),
    )
    .action((id: string | undefined, { off, yes }: { off?: boolean; yes?: boolean }, command: Command) => {
      if (id === undefined && (off || yes))
        throw new GatewayError("invalid", "Name the agent, as in: tidemark protect claude-code");
      return withGateway(command, { noHome: true, diagnoses: true }, async ({ gateway, json, report }) => {
        if (id === undefined) return report({ agents: await gateway.call("protect.list", {}) }, describeAll);
        const plan = await gateway.call("protect.plan", { id, on: !off });
        if (plan.obstacle) throw new GatewayError("config", plan.obstacle);
        if (plan.changes.length > 0) {
          (json ? warn : print)(describePlan(plan));
          if (!yes && !canAsk()) throw new GatewayError("invalid", "Nothing was changed. To go ahead, pass --yes.");
          if (!yes && !(await confirm("Go ahead?"))) throw new GatewayError("cancelled", "Nothing was changed.");
        }
        const agent = await gateway.call("protect.set", { id, on: !off });
        report({ ...agent, changes: plan.changes, notes: plan.notes }, () =>
          [`${agent.name}: ${STATES[agent.state]}.`, agent.state !== "waiting" && agent.detail]
            .filter(Boolean)
            .join(" "),
        );
      });
    });
}

function describePlan({ name, on, changes, notes }: ProtectionPlan): string {
  const lead = `To ${on ? "protect" : "stop protecting"} ${name}, Tidemark will:`;
  return `${[lead, ...changes.map(describeChange), ...notes].join("\n\n")}\n`;
}

function describeChange({ action, target, purpose, added, removed }: PlannedChange): string {
  const mark = (sign: string, text: string | undefined): string[] =>
    text
      ? text
          .trimEnd()
          .split(/\r?\n/)
          .map((line) => `    ${sign} ${line}`)
      : [];
  return [`  ${action} ${target}`, `    ${purpose}`, ...mark("-", removed), ...mark("+", added)].join("\n");
}

function describeAll({ agents }: { agents: AgentProtection[] }): string {
  const rows = agents.map(({ id, found, state, lastRun, lastDelivery }) => [
    id,
    found || state !== "off" ? STATES[state] : "not found",
    lastRun ? formatAge(Date.now() - lastRun.time) : "",
    lastDelivery
      ? `${formatCount(lastDelivery.rules.length, "rule")}, ${formatAge(Date.now() - lastDelivery.time)}`
      : "",
  ]);
  const details = agents.flatMap(({ name, state, detail }) =>
    detail && state !== "waiting" ? `${name}: ${detail}` : [],
  );
  const hint = agents.some(({ found, state }) => found && state === "off")
    ? "To switch one on: tidemark protect ID"
    : [];
  return [formatTable([["ID", "STATE", "LAST RAN", "LAST GAVE"], ...rows], []), ...details, hint].flat().join("\n\n");
}
