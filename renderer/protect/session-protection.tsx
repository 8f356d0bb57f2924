import { Shield, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import type { AgentProtection, SessionProtection } from "../../gateway/contract/protect.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { Explanation } from "../ui/explanation.tsx";
import { Notice } from "../ui/notice.tsx";
import { describeRun } from "./describe.ts";
import { offerSwitch, showRun } from "./open.tsx";

/** Undefined where there is no agent here to protect: in Tidemark's own home, and on a remote gateway. */
export function useSessionProtection(key: string | undefined): Required<SessionProtection> | undefined {
  const { agent, runs = [] } = useGatewayQuery("protect.session", key ? { key } : undefined).data ?? {};
  return agent?.found ? { agent, runs } : undefined;
}

export function ProtectButton({ agent }: { agent: AgentProtection }): ReactNode {
  return (
    <Button size="small" variant="primary" onClick={() => offerSwitch(agent)}>
      Protect {agent.name}…
    </Button>
  );
}

/** Whether protection has run in this session, and with which rules. While it is off, it is offered. */
export function SessionProtectionNotice({ sessionKey }: { sessionKey: string }): ReactNode {
  const protection = useSessionProtection(sessionKey);
  if (!protection) return null;
  const { agent, runs } = protection;
  const last = runs.at(-1);
  if (agent.state === "off") {
    return (
      <Notice quiet icon={Shield} actions={<ProtectButton agent={agent} />}>
        {agent.name} is not protected, so a rule that its summary drops stays lost, even if you keep it.
      </Notice>
    );
  }
  if (agent.state === "needs-action" || last?.error) {
    return (
      <Notice quiet tone={agent.state === "needs-action" ? "warning" : "danger"}>
        <span className="font-medium">Not protected now.</span>{" "}
        <Explanation text={agent.state === "needs-action" || !last ? (agent.detail ?? "") : describeRun(last)} />
      </Notice>
    );
  }
  if (!last) {
    return (
      <Notice quiet icon={Shield}>
        Protection is on, and has not run in this session yet. It will with the next turn.
      </Notice>
    );
  }
  const show = last.text && (
    <Button size="small" variant="ghost" onClick={() => showRun(agent, last)}>
      Show the text
    </Button>
  );
  return (
    <Notice quiet tone="success" icon={ShieldCheck} actions={show}>
      <span className="font-medium">Protected.</span> {describeRun(last)}
    </Notice>
  );
}
