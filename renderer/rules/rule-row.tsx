import { clsx } from "clsx";
import { Bookmark, BookmarkX, Check, CircleSlash, Ellipsis, Pencil, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { FormerRule, Rule, RuleScope } from "../../gateway/contract/rules.ts";
import { useShowEntry } from "../compaction/facts.tsx";
import { useGateway } from "../data/connection.ts";
import { useGatewayMutation } from "../data/queries.ts";
import { useView } from "../state/view.ts";
import { Aside } from "../ui/aside.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { openDialog } from "../ui/dialog-host.tsx";
import { formatTime } from "../ui/format.ts";
import { Menu, MenuItems } from "../ui/menu.tsx";
import { showToast } from "../ui/toast.tsx";
import { RuleDialog } from "./rule-dialog.tsx";
import { SCOPE_HINTS, SCOPE_NAMES } from "./scopes.ts";

const ENDINGS: Record<FormerRule["ended"], string> = {
  replaced: "Changed later",
  withdrawn: "Withdrawn later",
  retired: "Retired",
};

interface RuleRowProps {
  sessionKey: string;
  scopes: RuleScope[];
  /** What is kept reaches the model by its next turn. */
  delivers: boolean;
  rule: Rule & Partial<FormerRule>;
  /** The summary cannot be read, and may hold it. */
  encrypted?: boolean;
}

function Presence({ rule: { inContext, rewordedAs, ended, kept }, delivers, encrypted }: RuleRowProps): ReactNode {
  if (ended) return <span>{ENDINGS[ended]}</span>;
  if (kept && delivers && !inContext) return <span>Goes with the next turn</span>;
  const Icon = inContext ? Check : TriangleAlert;
  const absence = encrypted ? "Cannot be checked" : "Missing";
  const lack = rewordedAs ? "Only reworded" : absence;
  return (
    <span className={clsx("inline-flex items-center gap-1 font-medium", inContext ? "text-success" : "text-warning")}>
      <Icon className="size-3!" />
      {inContext ? "The model has it" : lack}
    </span>
  );
}

function RuleMenu({ sessionKey: key, scopes, rule }: RuleRowProps): ReactNode {
  const gateway = useGateway();
  const { id, kind, kept } = rule;
  async function retire(): Promise<void> {
    await gateway.call("rules.retire", { key, id });
    const scope = kept ? rule.scope : undefined;
    const undo = () =>
      scope
        ? gateway.call("rules.keep", { key, id, scope })
        : gateway.call("compaction.retire", { key, factId: id, retired: false });
    showToast("The rule is retired.", { title: "Undo", run: async () => void (await undo()) });
  }
  const keepActions = scopes.map((scope) => ({
    title: `Keep ${SCOPE_NAMES[scope]}`,
    detail: SCOPE_HINTS[scope],
    checked: kept && rule.scope === scope,
    run: () => gateway.call("rules.keep", { key, id, scope }),
  }));
  const correct = (): void =>
    openDialog((close) => <RuleDialog sessionKey={key} scopes={scopes} rule={rule} onClose={close} />);
  return (
    <>
      <MenuItems actions={keepActions} />
      <MenuItems
        actions={[
          kind === "rule" && { title: "Correct…", icon: Pencil, run: correct },
          kept && { title: "Stop keeping", icon: BookmarkX, run: () => gateway.call("rules.release", { key, id }) },
          !rule.ended && { title: "Retire", detail: "It no longer applies", icon: CircleSlash, run: retire },
        ]}
      />
    </>
  );
}

export function RuleRow(props: RuleRowProps): ReactNode {
  const { sessionKey: key, rule } = props;
  const { id, text, entryId, transcriptId = "", time, kept, scope, inContext, rewordedAs, revisions, ended } = rule;
  const showEntry = useShowEntry(key);
  const isSelected = useView((view) => entryId !== undefined && view.entryId === entryId);
  const keep = useGatewayMutation("rules.keep");
  return (
    <li className="border-t py-1.5 first:border-t-0">
      <button
        type="button"
        disabled={!entryId}
        aria-current={isSelected}
        title={entryId && "Show its message"}
        onClick={() => entryId && showEntry({ entryId, transcriptId })}
        className="-mx-1 block w-[calc(100%+0.5rem)] rounded-md px-1 py-0.5 text-start enabled:hover:bg-hover aria-[current=true]:bg-accent-soft"
      >
        <span dir="auto" className={clsx("line-clamp-6 whitespace-pre-line wrap-anywhere", ended && "text-muted")}>
          {text}
        </span>
      </button>
      {rewordedAs && !ended && <Aside label="The summary says" text={rewordedAs} />}
      {revisions.slice(-1).map((revision) => (
        <Aside key={revision} label="Later you said" text={revision} />
      ))}
      <div className="flex items-center gap-1">
        <p className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2 text-xs text-faint">
          <Presence {...props} />
          {kept ? (
            <span className="inline-flex items-center gap-1 text-accent">
              <Bookmark className="size-3!" />
              Kept {SCOPE_NAMES[scope]}
            </span>
          ) : (
            time && <span>{formatTime(time)}</span>
          )}
        </p>
        {!kept && (
          <Button
            size="small"
            variant={inContext || ended ? "ghost" : "secondary"}
            busy={keep.isPending}
            tooltip="Give it to the model in every request of this session"
            onClick={() => keep.mutate({ key, id })}
          >
            {props.delivers && !inContext && !ended ? "Put back" : "Keep"}
          </Button>
        )}
        <Menu trigger={<IconButton size="small" icon={Ellipsis} label="More for this rule" className="-me-1" />}>
          <RuleMenu {...props} />
        </Menu>
      </div>
    </li>
  );
}
