import { ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { formatNumber } from "../../gateway/shared/format-number.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { ProtectButton, useSessionProtection } from "../protect/session-protection.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Explanation } from "../ui/explanation.tsx";
import { Notice } from "../ui/notice.tsx";
import { ShortList } from "../ui/short-list.tsx";
import { Loaded } from "../ui/states.tsx";

const FIRST_SHOWN = 8;

interface CompactDialogProps {
  sessionKey: string;
  onAnswer(yes: boolean): void;
}

/** Before OpenClaw compacts a live session: that it is for good, and what will be carried. */
export function CompactDialog({ sessionKey: key, onAnswer }: CompactDialogProps): ReactNode {
  const rules = useGatewayQuery("rules.list", { key });
  const agent = useSessionProtection(key)?.agent;
  const carries = agent?.state === "protected" || agent?.state === "waiting";
  const footer = (
    <>
      <Button onClick={() => onAnswer(false)}>Cancel</Button>
      <Button variant="primary" onClick={() => onAnswer(true)}>
        Compact
      </Button>
    </>
  );
  return (
    <Dialog
      title="Compact with OpenClaw?"
      description="This can't be undone. OpenClaw's model writes a summary, which takes the place of all but the latest messages. The transcript keeps them."
      footer={footer}
      onClose={() => onAnswer(false)}
    >
      <Loaded query={rules} label="Finding the rules">
        {({ rules: items }) => (
          <div className="flex flex-col gap-2">
            {carries ? (
              <Notice quiet tone="success" icon={ShieldCheck}>
                Protection carries what you keep, your rules, any open request and the changed files, in that order and
                as far as there is room.
              </Notice>
            ) : (
              <Notice quiet tone="warning" actions={agent?.state === "off" && <ProtectButton agent={agent} />}>
                Only what the summary holds will be carried. <Explanation text={agent?.detail ?? ""} />
              </Notice>
            )}
            {items.length > 0 && (
              <ShortList
                title={carries ? "To be carried" : "At risk"}
                figure={formatNumber(items.length)}
                items={items}
                first={FIRST_SHOWN}
              >
                {({ id, text }) => (
                  <li key={id} dir="auto" className="border-t py-1 first:border-t-0">
                    <span className="line-clamp-2 wrap-anywhere">{text}</span>
                  </li>
                )}
              </ShortList>
            )}
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}
