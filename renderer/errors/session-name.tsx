import type { ReactNode } from "react";
import { useGatewayQuery } from "../data/queries.ts";

/** A session that is gone has no title, and is called by the last part of its key. */
export function SessionName({ sessionKey: key }: { sessionKey: string }): ReactNode {
  // The error on show may be this very query's, and asking again would replace it with a spinner, over and over.
  const title = useGatewayQuery("sessions.get", { key }, { retryOnMount: false, refetchOnMount: false }).data?.title;
  return <bdi title={key}>“{title ?? key.split(":").at(-1)}”</bdi>;
}
