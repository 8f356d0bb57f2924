import { ListChecks, Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { Rule, RuleList } from "../../gateway/contract/rules.ts";
import { formatNumber } from "../../gateway/shared/format-number.ts";
import { describeLack, describeShare } from "../compaction/describe.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { SessionProtectionNotice, useSessionProtection } from "../protect/session-protection.tsx";
import { Button } from "../ui/button.tsx";
import { openDialog } from "../ui/dialog-host.tsx";
import { Notice } from "../ui/notice.tsx";
import { ShortList } from "../ui/short-list.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { RuleDialog } from "./rule-dialog.tsx";
import { RuleRow } from "./rule-row.tsx";

const FIRST_SHOWN = 30;

function describeState(rules: Rule[], encrypted?: boolean): string {
  const missing = rules.filter(({ inContext }) => !inContext);
  if (rules.length === 0) return "No rule is in force.";
  if (missing.length === 0) return `The model has ${describeShare(rules.length, rules.length)}.`;
  return encrypted
    ? `The model may lack ${describeShare(missing.length, rules.length)}.`
    : describeLack(missing.length, missing.filter(({ rewordedAs }) => rewordedAs).length, rules.length);
}

function Rules({ sessionKey, list }: { sessionKey: string; list: RuleList }): ReactNode {
  const { rules, possible, former, scopes, delivers, encrypted } = list;
  const protection = useSessionProtection(sessionKey);
  const add = (
    <Button
      size="small"
      icon={Plus}
      onClick={() => openDialog((close) => <RuleDialog sessionKey={sessionKey} scopes={scopes} onClose={close} />)}
    >
      Add a rule
    </Button>
  );
  if (rules.length + possible.length + former.length === 0) {
    return (
      <EmptyState icon={ListChecks} title="No rules yet" actions={add}>
        What you say should hold from now on, such as “Invoices go to Dana first”, is listed here.
      </EmptyState>
    );
  }
  const gaveWay = ({ overtaken, inContext }: Rule): boolean => overtaken === true && !inContext;
  const found = rules.filter((rule) => rule.kind === "rule" && !gaveWay(rule));
  const groups = [
    {
      title: encrypted ? "Not kept word for word" : "Not in the context",
      rules: found.filter(({ inContext }) => !inContext),
    },
    { title: "In the context", rules: found.filter(({ inContext }) => inContext) },
    { title: "Kept messages", rules: rules.filter(({ kind }) => kind === "message") },
    { title: "Perhaps changed later", rules: rules.filter(gaveWay), folded: true },
    { title: "May be rules", rules: possible.toReversed(), folded: true },
    { title: "No longer in force", rules: former.toReversed(), folded: true },
  ];
  return (
    <section aria-label="Rules" className="flex flex-col gap-2 px-4 py-3">
      <div className="flex items-center justify-between gap-2">
        <p role="status" className="font-medium">
          {describeState(found, encrypted)}
        </p>
        {add}
      </div>
      <SessionProtectionNotice sessionKey={sessionKey} />
      {encrypted && found.some(({ inContext }) => !inContext) && (
        <Notice quiet>The summary is encrypted, so what it holds cannot be checked.</Notice>
      )}
      {!delivers && !protection && rules.some(({ kept, inContext }) => kept && !inContext) && (
        <Notice quiet>Another program runs this session, so what you keep has not reached its model.</Notice>
      )}
      {groups
        .filter((group) => group.rules.length > 0)
        .map(({ rules: items, ...group }) => (
          <ShortList key={group.title} {...group} figure={formatNumber(items.length)} items={items} first={FIRST_SHOWN}>
            {(rule) => (
              <RuleRow
                key={rule.id}
                sessionKey={sessionKey}
                scopes={scopes}
                delivers={delivers}
                rule={rule}
                encrypted={encrypted}
              />
            )}
          </ShortList>
        ))}
    </section>
  );
}

/** The rules in force in a session, in the user's own words, and whether the model has each. */
export function RulesTab({ sessionKey }: { sessionKey: string }): ReactNode {
  return (
    <Loaded query={useGatewayQuery("rules.list", { key: sessionKey })} label="Finding the rules">
      {(list) => <Rules sessionKey={sessionKey} list={list} />}
    </Loaded>
  );
}
