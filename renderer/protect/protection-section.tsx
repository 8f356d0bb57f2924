import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { AgentProtection } from "../../gateway/contract/protect.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { SettingGroup, SettingRow } from "../settings/setting-row.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Explanation } from "../ui/explanation.tsx";
import { Switch } from "../ui/fields.tsx";
import { Loaded } from "../ui/states.tsx";
import { describeRun, STATES } from "./describe.ts";
import { offerSwitch, showRun } from "./open.tsx";

const LINE = "block wrap-anywhere";

function Evidence({ agent }: { agent: AgentProtection }): ReactNode {
  const { found, state, detail, lastRun, lastDelivery, lastFailure } = agent;
  const whileOff = found ? "Its compactions can drop your rules." : "Not found on this computer.";
  const said = detail ?? (state === "off" ? whileOff : undefined);
  const isLast = ({ time }: { time: number }): boolean => time === lastRun?.time;
  return (
    <>
      {said && (
        <span className={clsx(LINE, state === "needs-action" && "text-warning", state === "failing" && "text-danger")}>
          <Explanation text={said} />
        </span>
      )}
      {lastRun && !lastRun.error && <span className={LINE}>Last ran {describeRun(lastRun)}</span>}
      {lastDelivery && !isLast(lastDelivery) && <span className={LINE}>Before that, {describeRun(lastDelivery)}</span>}
      {lastFailure && !isLast(lastFailure) && <span className={LINE}>Last failure {describeRun(lastFailure)}</span>}
    </>
  );
}

function AgentRow({ agent }: { agent: AgentProtection }): ReactNode {
  const { name, state, lastDelivery } = agent;
  const { title, tone } = STATES[state];
  return (
    <SettingRow label={name} hint={<Evidence agent={agent} />}>
      {(control) => (
        <div className="flex items-center gap-2">
          {lastDelivery && (
            <Button size="small" variant="ghost" onClick={() => showRun(agent, lastDelivery)}>
              Show the text
            </Button>
          )}
          {state !== "off" && <Badge tone={tone}>{title}</Badge>}
          <Switch {...control} checked={state !== "off"} onChange={(on) => offerSwitch(agent, on)} />
        </div>
      )}
    </SettingRow>
  );
}

/** One switch for each agent, with the evidence of what it did. */
export function ProtectionSection(): ReactNode {
  return (
    <Loaded query={useGatewayQuery("protect.list", {})}>
      {(agents) => (
        <SettingGroup
          title="Protection"
          description="A protected agent's model gets your rules again after every compaction, even with Tidemark closed. It uses no network and no model, and each switch first shows what it will change."
        >
          {agents.map((agent) => (
            <AgentRow key={agent.id} agent={agent} />
          ))}
        </SettingGroup>
      )}
    </Loaded>
  );
}
