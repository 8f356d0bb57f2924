import { Shield, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { runCommand, useCommand } from "../commands/registry.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { showSettings } from "../settings/section.ts";
import { usePreferences } from "../state/preferences.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Explanation } from "../ui/explanation.tsx";
import { Notice } from "../ui/notice.tsx";
import { offerSwitch } from "./open.tsx";

const showProtection = (): void => showSettings("Protection");

/** Reports protection that has failed or stopped. Until the user has answered once, offers it for the agents found. */
export function ProtectionBanner(): ReactNode {
  const agents = useGatewayQuery("protect.list", {}).data ?? [];
  const wasOffered = usePreferences((preferences) => preferences.protectionOffered);
  const [dismissed, setDismissed] = useState<(string | undefined)[]>([]);
  useCommand({ id: "protection", title: "Protect your agents' rules", group: "General", run: showProtection });

  const troubled = agents.find(
    ({ state, detail }) => (state === "failing" || state === "needs-action") && !dismissed.includes(detail),
  );
  if (troubled) {
    const { name, state, detail } = troubled;
    const actions = (
      <>
        <Button size="small" onClick={showProtection}>
          Details
        </Button>
        <IconButton size="small" icon={X} label="Dismiss" onClick={() => setDismissed([...dismissed, detail])} />
      </>
    );
    return (
      <Notice banner tone={state === "failing" ? "danger" : "warning"} actions={actions}>
        <span className="font-medium">{name} is not protected now.</span> <Explanation text={detail ?? ""} />
      </Notice>
    );
  }

  const found = agents.filter((agent) => agent.found);
  const [first] = found;
  if (wasOffered || !first || found.some(({ state }) => state !== "off")) return null;
  const actions = (
    <>
      <Button size="small" variant="primary" onClick={() => (found.length > 1 ? showProtection() : offerSwitch(first))}>
        Protect…
      </Button>
      <Button size="small" variant="ghost" onClick={() => runCommand("openSample")}>
        See an example
      </Button>
      <Button size="small" variant="ghost" onClick={() => usePreferences.setState({ protectionOffered: true })}>
        Not now
      </Button>
    </>
  );
  const names = new Intl.ListFormat("en", { type: "disjunction" }).format(found.map(({ name }) => name));
  return (
    <Notice banner quiet tone="accent" icon={Shield} actions={actions}>
      When {names} compacts a conversation, your rules can be lost. Tidemark can put them back each time.
    </Notice>
  );
}
