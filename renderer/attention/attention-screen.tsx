import { clsx } from "clsx";
import { CircleCheck, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Attention, AttentionItem } from "../../gateway/contract/attention.ts";
import { ATTENTION_KINDS } from "../../gateway/contract/constants.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { useGateway } from "../data/connection.ts";
import { useGatewayMutation } from "../data/queries.ts";
import { useProgramNames } from "../data/sources.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Explanation } from "../ui/explanation.tsx";
import { Switch } from "../ui/fields.tsx";
import { formatAge } from "../ui/format.ts";
import { ScreenLayout } from "../ui/layout.tsx";
import { Notice } from "../ui/notice.tsx";
import { EmptyState, Loaded, LoadingState } from "../ui/states.tsx";
import { showToast } from "../ui/toast.tsx";
import { useNow } from "../ui/use-now.ts";
import { KINDS } from "./kinds.ts";
import { Remedies, showItem } from "./remedies.tsx";
import { useAttention } from "./use-attention.ts";

const RULES_SHOWN = 4;

function Row({ item }: { item: AttentionItem }): ReactNode {
  const { id, kind, title, reason, source, time, rules = [] } = item;
  const { icon: Icon, colour } = KINDS[kind];
  const gateway = useGateway();
  const now = useNow();
  const program = useProgramNames()[source ?? ""];
  const dismiss = useGatewayMutation("attention.dismiss", {
    onSuccess: () =>
      showToast("Dismissed.", { title: "Undo", run: () => gateway.call("attention.restore", { id }) }, "dismissed"),
  });
  return (
    <li aria-label={title} className="flex gap-3 border-t py-3 ps-4 pe-2 first:border-t-0">
      <Icon className={clsx("mt-1 size-4!", colour)} />
      <div className="flex min-w-0 flex-1 flex-col gap-1">
        <div className="flex items-center gap-2">
          <button
            type="button"
            dir="auto"
            className="truncate font-medium hover:underline"
            onClick={() => showItem(item)}
          >
            {title}
          </button>
          <span className="figures me-auto shrink-0 text-sm text-faint">
            {[program !== title && program, time && formatAge(time, now)].filter(Boolean).join(" · ")}
          </span>
          <IconButton size="small" icon={X} label="Dismiss" onClick={() => dismiss.mutate({ id })} />
        </div>
        <p className="pe-8 wrap-anywhere text-muted">
          {kind === "protection" ? <Explanation text={reason} /> : reason}
        </p>
        {rules.length > 0 && (
          <ul className="my-0.5 me-8 flex flex-col gap-1 border-s-2 border-line-strong ps-3">
            {rules.slice(0, RULES_SHOWN).map((rule) => (
              <li key={rule.id} dir="auto" className="line-clamp-2 wrap-anywhere">
                {rule.text}
              </li>
            ))}
            {rules.length > RULES_SHOWN && (
              <li className="text-sm text-faint">and {rules.length - RULES_SHOWN} more</li>
            )}
          </ul>
        )}
        <div className="mt-1 flex flex-wrap gap-1">
          <Remedies item={item} />
        </div>
      </div>
    </li>
  );
}

function Items({ items, checking, problems }: Attention): ReactNode {
  if (items.length === 0 && checking) return null;
  if (items.length + problems.length === 0) {
    return (
      <div className="flex py-20">
        <EmptyState icon={CircleCheck} title="Nothing needs you">
          Lost rules, failed turns and jobs, nearly full sessions and stopped protection appear here.
        </EmptyState>
      </div>
    );
  }
  return ATTENTION_KINDS.filter((kind) => items.some((item) => item.kind === kind)).map((kind) => (
    <section key={kind} aria-label={KINDS[kind].heading} className="flex flex-col gap-2">
      <h2 className="section-title">{KINDS[kind].heading}</h2>
      <ul className="rounded-lg border">
        {items.map((item) => item.kind === kind && <Row key={item.id} item={item} />)}
      </ul>
    </section>
  ));
}

function Footer({ dismissedCount, opensFirst }: Attention): ReactNode {
  const restore = useGatewayMutation("attention.restore");
  const set = useGatewayMutation("attention.set");
  return (
    <div className="flex min-h-6 flex-wrap items-center justify-center gap-x-6 gap-y-2 text-sm text-faint">
      <span className="flex items-center gap-2">
        <Switch id="opens-first" checked={opensFirst} onChange={(on) => set.mutate({ opensFirst: on })} />
        <label htmlFor="opens-first">Open on this screen when something needs me</label>
      </span>
      {dismissedCount > 0 && (
        <Button size="small" variant="ghost" onClick={() => restore.mutate({})}>
          Show {formatCount(dismissedCount, "dismissed item")}
        </Button>
      )}
    </div>
  );
}

export function AttentionScreen(): ReactNode {
  return (
    <ScreenLayout title="Needs attention">
      <Loaded query={useAttention()} label="Checking your sessions">
        {(attention) => (
          <div className="flex flex-col gap-5">
            <Items {...attention} />
            {attention.checking && <LoadingState label="Checking your sessions" />}
            {attention.problems.slice(0, 3).map((problem) => (
              <Notice key={problem} quiet>
                {problem}
              </Notice>
            ))}
            <Footer {...attention} />
          </div>
        )}
      </Loaded>
    </ScreenLayout>
  );
}
