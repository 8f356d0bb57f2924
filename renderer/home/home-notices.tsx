import { Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { runCommand } from "../commands/registry.ts";
import { useRemote } from "../data/connection.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Notice } from "../ui/notice.tsx";

/** What is wrong with the home as a whole. */
export function HomeNotices(): ReactNode {
  const remote = useRemote();
  const { data, error, refetch } = useGatewayQuery("home.status", {});
  if (remote?.connection === "unauthorised") {
    const connect = (
      <Button size="small" onClick={() => runCommand("connectRemote")}>
        Connect again
      </Button>
    );
    return (
      <Notice banner tone="danger" icon={Unplug} actions={connect}>
        {remote.host} no longer takes the token.
      </Notice>
    );
  }
  if (remote?.connection === "reconnecting") {
    return (
      <Notice banner tone="warning" icon={Unplug}>
        The connection to {remote.host} was lost. Reconnecting; what you see may be out of date.
      </Notice>
    );
  }
  if (error) {
    const retry = (
      <Button size="small" onClick={() => refetch()}>
        Try again
      </Button>
    );
    return <ErrorNotice banner error={error} actions={retry} />;
  }
  if (!data?.problems.length) return null;
  return (
    <div className="max-h-28 shrink-0 overflow-y-auto">
      {data.problems.map(({ message, path }) => (
        <ErrorNotice
          key={message}
          banner
          tone="warning"
          error={{ code: "config", message, remedies: path ? [{ kind: "show-file", path }] : [] }}
        />
      ))}
    </div>
  );
}
