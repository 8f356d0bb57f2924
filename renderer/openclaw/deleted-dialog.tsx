import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { useState } from "react";
import type { DeletedSession } from "../../gateway/contract/openclaw.ts";
import { openSession } from "../state/view.ts";
import { Dialog } from "../ui/dialog.tsx";
import { TextField } from "../ui/fields.tsx";
import { formatTime } from "../ui/format.ts";

const MOST_SHOWN = 100;
const FILTER_FROM = 8;

export function DeletedDialog({ sessions, onClose }: { sessions: DeletedSession[]; onClose(): void }): ReactNode {
  const [filter, setFilter] = useState("");
  const matching = sessions.filter(({ title, formerKey }) =>
    `${title} ${formerKey}`.toLowerCase().includes(filter.trim().toLowerCase()),
  );
  return (
    <Dialog
      title="Deleted sessions"
      description="OpenClaw still holds these transcripts. Read one, or continue it in Tidemark."
      onClose={onClose}
    >
      {sessions.length >= FILTER_FROM && (
        <TextField
          aria-label="Filter deleted sessions"
          placeholder="Filter"
          className="mb-2"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      )}
      <ul className="divide-y overflow-hidden rounded-lg border empty:hidden">
        {matching.slice(0, MOST_SHOWN).map(({ key, title, formerKey, deletedAt }) => (
          <li key={key}>
            <button
              type="button"
              className="flex w-full items-center gap-3 px-3 py-2 text-start -outline-offset-2 hover:bg-hover"
              onClick={() => {
                openSession({ key });
                onClose();
              }}
            >
              <span className="min-w-0 flex-1">
                <span dir="auto" className="block truncate font-medium">
                  {title}
                </span>
                <span className="block truncate text-sm text-faint">{formerKey}</span>
              </span>
              <span className="figures text-sm text-faint">{formatTime(deletedAt)}</span>
              <ChevronRight className="text-faint" />
            </button>
          </li>
        ))}
      </ul>
      {(matching.length === 0 || matching.length > MOST_SHOWN) && (
        <p className="py-2 text-center text-sm text-faint">
          {matching.length === 0 ? "None matches." : `The newest ${MOST_SHOWN} are shown. Filter to find others.`}
        </p>
      )}
    </Dialog>
  );
}
