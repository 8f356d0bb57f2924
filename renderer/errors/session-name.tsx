import type { ReactNode } from "react";
import { useGatewayQuery } from "../data/queries.ts";

/** A session that is gone has no title, and is called by the last part of its key. */
export function SessionName({ sessionKey: key }: { sessionKey: string }): ReactNode {
  const title = useGatewayQuery("sessions.get", { key }).data?.title;
  return <bdi title={key}>“{title ?? key.split(":").at(-1)}”</bdi>;
}
