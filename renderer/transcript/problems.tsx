import { type ReactNode, useState } from "react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";

const MOST_SHOWN = 8;

/** What is wrong with the file: in the part on screen at once, and in all of it when that has been read. */
export function Problems({ address, found }: { address: TranscriptAddress; found: string[] }): ReactNode {
  const [open, setOpen] = useState(false);
  const counted = useGatewayQuery("context.gauge", address).isFetched;
  const whole = useGatewayQuery("transcript.info", counted ? address : undefined).data?.problems;
  const problems = [...new Set(whole?.length ? whole : found)];
  if (problems.length === 0) return null;
  const toggle = problems.length > 1 && (
    <Button size="small" aria-expanded={open} onClick={() => setOpen(!open)}>
      {open ? "Less" : `${problems.length - 1} more`}
    </Button>
  );
  return (
    <Notice banner tone="warning" actions={toggle}>
      {problems.slice(0, open ? MOST_SHOWN : 1).map((problem) => (
        <p key={problem}>{problem}</p>
      ))}
      {open && problems.length > MOST_SHOWN && <p>And {problems.length - MOST_SHOWN} more.</p>}
    </Notice>
  );
}
