import { Database, Plug, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import type { OpenClawStatus } from "../../gateway/contract/openclaw.ts";
import { runCommand, useCommand } from "../commands/registry.ts";
import { useGatewayMutation } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { openDialog } from "../ui/dialog-host.tsx";
import { Explanation } from "../ui/explanation.tsx";
import { lazyPart } from "../ui/lazy-part.tsx";
import { Notice } from "../ui/notice.tsx";
import { useOpenClawHomeActions } from "./home-actions.tsx";
import { useOpenClawStatus } from "./status.ts";
import { TokenDialog } from "./token-dialog.tsx";

const LossBanner = lazyPart(async () => (await import("./loss-banner.tsx")).LossBanner);

/** Says what stands between the user and changing a home that is OpenClaw's, and offers the way on. */
export function OpenClawBanner(): ReactNode {
  const status = useOpenClawStatus();
  const { connection, deleted } = useOpenClawHomeActions();
  useCommand(connection && { ...connection, id: "openclawConnection", group: "General" });
  useCommand(deleted && { ...deleted, id: "openclawDeleted", group: "General" });

  if (!status) return null;
  if (!status.running) return status.reads === "database" && <AtRest hasDeleted={!!deleted} />;
  return (
    <>
      {/* The window itself reports a remote gateway's connection. */}
      {status.reads !== "remote" && status.connection !== "connected" && <Detached status={status} />}
      <LossBanner />
    </>
  );
}

function AtRest({ hasDeleted }: { hasDeleted: boolean }): ReactNode {
  const actions = hasDeleted && (
    <Button size="small" variant="ghost" onClick={() => runCommand("openclawDeleted")}>
      Deleted sessions
    </Button>
  );
  return (
    <Notice banner icon={Database} actions={actions}>
      This is OpenClaw's database, which only OpenClaw writes. Start its gateway to make changes here.
    </Notice>
  );
}

function Detached({ status: { connection, problem, needsToken } }: { status: OpenClawStatus }): ReactNode {
  // A failure is shown by the status that follows it.
  const connect = useGatewayMutation("openclaw.connect", { onError: () => undefined });
  const actions = (
    <>
      {needsToken && (
        <Button size="small" onClick={() => openDialog((close) => <TokenDialog onClose={close} />)}>
          Enter a token…
        </Button>
      )}
      <Button size="small" busy={connect.isPending || connection === "connecting"} onClick={() => connect.mutate({})}>
        {connection === "off" || connection === "connecting" ? "Connect" : "Try again"}
      </Button>
    </>
  );
  if (connection === "off" || connection === "connecting") {
    return (
      <Notice banner tone="accent" icon={Plug} actions={actions}>
        OpenClaw is running, so its sessions are read-only here. Connect to it to send, compact and organise.
      </Notice>
    );
  }
  return (
    <Notice banner tone={connection === "refused" ? "danger" : "warning"} icon={Unplug} actions={actions}>
      {connection === "reconnecting" && "Waiting for OpenClaw. "}
      <Explanation text={problem ?? "The connection to its gateway was lost."} />
    </Notice>
  );
}
