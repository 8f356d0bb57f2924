import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { AttentionItem } from "../../gateway/contract/attention.ts";
import { useGateway } from "../data/connection.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { openHandoff } from "../handoff/open.tsx";
import { offerSwitch } from "../protect/open.tsx";
import { showSettings } from "../settings/section.ts";
import { openSession, setPreview, showScreen } from "../state/view.ts";
import { Button } from "../ui/button.tsx";
import { showError, showToast } from "../ui/toast.tsx";
import { showRules } from "./attention-watch.tsx";

interface AttentionAction {
  title: string;
  tooltip?: string;
  run(): unknown;
}

/** Goes to where the trouble is. */
export function showItem({ kind, key, entryId }: AttentionItem): void {
  if (kind === "protection") showSettings("Protection");
  else if (kind === "job" || !key) showScreen("automation");
  else if (kind === "rules") showRules(key);
  else openSession({ key, entryId });
}

/** The remedy first. */
function useActions(item: AttentionItem): AttentionAction[] {
  const { remedy, key = "", jobId = "", rules = [] } = item;
  const gateway = useGateway();
  const agent = useGatewayQuery("protect.session", remedy === "protect" ? { key } : undefined).data?.agent;
  const handOff = { title: "Hand off…", tooltip: "Go on in a fresh session", run: () => openHandoff(key) };
  const show = (title: string): AttentionAction => ({ title, run: () => showItem(item) });

  async function putBack(): Promise<void> {
    for (const { id } of rules) await gateway.call("rules.keep", { key, id });
    showToast(`The model has ${rules.length > 1 ? "them" : "it"} from its next turn on.`);
  }
  async function runJob(): Promise<void> {
    const { status, detail } = await gateway.call("automation.run", { id: jobId });
    if (status === "failed") showError(detail ?? "It failed again.");
  }
  function preview(): void {
    openSession({ key });
    setPreview({});
  }

  switch (remedy) {
    case "keep":
      return [{ title: "Put back", tooltip: "Keep in every request of this session", run: putBack }, show("Review")];
    case "protect":
      return agent?.found && agent.state === "off"
        ? [{ title: `Protect ${agent.name}…`, run: () => offerSwitch(agent) }, show("Review"), handOff]
        : [show("Review"), handOff];
    case "compact":
      return [{ title: "Preview a compaction", run: preview }, handOff];
    case "handoff":
      return [handOff];
    case "open":
      return [show("Go to the turn")];
    case "run-job":
      return [{ title: "Run again", run: runJob }, show("Show its runs")];
    case "repair-protection":
      return [show("Protection settings")];
  }
}

function ActionButton({ action, isFirst }: { action: AttentionAction; isFirst: boolean }): ReactNode {
  const { mutate, isPending } = useMutation({
    mutationFn: async () => action.run(),
    onError: (error) => showError(error),
  });
  return (
    <Button
      size="small"
      variant={isFirst ? "secondary" : "ghost"}
      tooltip={action.tooltip}
      busy={isPending}
      onClick={() => mutate()}
    >
      {action.title}
    </Button>
  );
}

export function Remedies({ item }: { item: AttentionItem }): ReactNode {
  return useActions(item).map((action, at) => <ActionButton key={action.title} action={action} isFirst={at === 0} />);
}
