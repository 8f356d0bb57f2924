import { type ReactNode, useState } from "react";
import { MAX_RULE_CHARS } from "../../gateway/contract/constants.ts";
import type { Rule, RuleScope } from "../../gateway/contract/rules.ts";
import { useDraftId } from "../data/home.ts";
import { useGatewayMutation } from "../data/queries.ts";
import { useDraft } from "../state/drafts.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Field, Select, TextArea } from "../ui/fields.tsx";
import { SCOPE_HINTS, SCOPE_NAMES } from "./scopes.ts";

interface RuleDialogProps {
  sessionKey: string;
  scopes: RuleScope[];
  /** The rule to correct. Without one, a rule is added. */
  rule?: Rule;
  onClose(): void;
}

export function RuleDialog({ sessionKey: key, scopes, rule, onClose }: RuleDialogProps): ReactNode {
  const [text = rule?.text ?? "", setText] = useDraft<string>(useDraftId(`rule ${key} ${rule?.id ?? "new"}`));
  const [scope, setScope] = useState(rule?.scope ?? "session");
  const options = {
    onSuccess() {
      setText(undefined);
      onClose();
    },
    onError: undefined,
  };
  const add = useGatewayMutation("rules.add", options);
  const correct = useGatewayMutation("rules.keep", options);
  const error = add.error ?? correct.error;
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button
        variant="primary"
        busy={add.isPending || correct.isPending}
        unavailable={text.trim() ? undefined : "Write the rule first."}
        onClick={() => (rule ? correct.mutate({ key, id: rule.id, text, scope }) : add.mutate({ key, text, scope }))}
      >
        Keep
      </Button>
    </>
  );
  return (
    <Dialog keepsDraft title={rule ? "Correct the rule" : "Add a rule"} footer={footer} onClose={onClose}>
      <div className="flex flex-col gap-3">
        <Field label="Rule" hint="The model gets exactly these words.">
          <TextArea
            rows={3}
            maxLength={MAX_RULE_CHARS}
            placeholder="Ask me before you delete anything."
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
        </Field>
        <Field label="Where it holds" hint={`${SCOPE_HINTS[scope]}.`}>
          <Select
            value={scope}
            options={scopes.map((value) => ({ value, title: `Keep ${SCOPE_NAMES[value]}` }))}
            onChange={(chosen: RuleScope) => setScope(chosen)}
          />
        </Field>
        {error && <ErrorNotice error={error} />}
      </div>
    </Dialog>
  );
}
