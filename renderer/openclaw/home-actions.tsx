import { ArchiveX, Plug, Unplug } from "lucide-react";
import { useGateway } from "../data/connection.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { openDialog } from "../ui/dialog-host.tsx";
import { lazyPart } from "../ui/lazy-part.tsx";
import type { MenuAction } from "../ui/menu.tsx";
import { useOpenClawStatus } from "./status.ts";

const DeletedDialog = lazyPart(async () => (await import("./deleted-dialog.tsx")).DeletedDialog);

/** What can be done about the open home as OpenClaw's. Each is absent where it does not apply. */
export function useOpenClawHomeActions(): { connection?: MenuAction; deleted?: MenuAction } {
  const gateway = useGateway();
  const status = useOpenClawStatus();
  const { data: sessions = [] } = useGatewayQuery("openclaw.deleted", status?.reads === "database" ? {} : undefined, {
    refreshOn: ["sessions.changed"],
  });
  const connection =
    status?.connection === "connected"
      ? { title: "Disconnect from OpenClaw", icon: Unplug, run: () => gateway.call("openclaw.disconnect", {}) }
      : { title: "Connect to OpenClaw", icon: Plug, run: () => gateway.call("openclaw.connect", {}) };
  const deleted = {
    title: "Deleted sessions…",
    icon: ArchiveX,
    run: () => openDialog((close) => <DeletedDialog sessions={sessions} onClose={close} />),
  };
  return {
    connection: status?.running && status.reads !== "remote" ? connection : undefined,
    deleted: sessions.length > 0 ? deleted : undefined,
  };
}
