import { type FormEvent, type ReactNode, useId, useState } from "react";
import type { JobDraft, JobView } from "../../gateway/contract/automation.ts";
import { useDraftId, useHomeStatus } from "../data/home.ts";
import { useGatewayMutation } from "../data/queries.ts";
import { useDraft } from "../state/drafts.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Field, Select, TextArea, TextField } from "../ui/fields.tsx";
import { formOf, ScheduleField, type ScheduleForm, scheduleOf } from "./schedule-field.tsx";

const TARGETS = [
  { value: "isolated", title: "A fresh session each time" },
  { value: "main", title: "The main session" },
] as const;

interface JobForm extends Pick<JobDraft, "name" | "message" | "target" | "agentId"> {
  when: ScheduleForm;
}

/** Adds a job, or edits the one given. */
export function JobDialog({ job, onClose }: { job?: JobView; onClose(): void }): ReactNode {
  const formId = useId();
  const home = useHomeStatus();
  const [draft, setDraft] = useDraft<Partial<JobForm>>(useDraftId(`job ${job?.id ?? "new"}`));
  const [saved] = useState<JobForm>(() => ({
    name: job?.name ?? "",
    message: job?.message ?? "",
    target: job?.target ?? "isolated",
    agentId: job?.agentId,
    when: formOf(job?.schedule),
  }));
  const { name, message, target, agentId, when } = { ...saved, ...draft };
  const change = (fields: Partial<JobForm>): void => setDraft({ ...draft, ...fields });
  const [tried, setTried] = useState(false);
  function finish(): void {
    onClose();
    setDraft(undefined);
  }
  const save = useGatewayMutation("cron.save", { onSuccess: finish, onError: undefined });
  const agents = home?.agents.map(({ id }) => ({ value: id, title: id })) ?? [];
  const missing = (text: string, error: string): string | undefined => (tried && !text.trim() ? error : undefined);

  function submit(event: FormEvent): void {
    event.preventDefault();
    setTried(true);
    const schedule = scheduleOf(when);
    if (schedule && name.trim() && message.trim())
      save.mutate({ id: job?.id, name, message, target, agentId, schedule });
  }

  const footer = (
    <>
      <Button onClick={finish}>Cancel</Button>
      <Button variant="primary" type="submit" form={formId} busy={save.isPending}>
        {job ? "Save" : "Add job"}
      </Button>
    </>
  );
  return (
    <Dialog
      title={job ? "Edit the job" : "New job"}
      description="Each run calls the agent's model."
      keepsDraft
      footer={footer}
      onClose={onClose}
    >
      <form id={formId} className="flex flex-col gap-3" onSubmit={submit}>
        <Field label="Name" error={missing(name, "Give the job a name.")}>
          <TextField value={name} maxLength={120} onChange={(event) => change({ name: event.target.value })} />
        </Field>
        <Field label="Message to the agent" error={missing(message, "Say what the agent should do.")}>
          <TextArea rows={4} value={message} onChange={(event) => change({ message: event.target.value })} />
        </Field>
        <ScheduleField form={when} onChange={(form) => change({ when: form })} />
        <Field label="Runs in">
          <Select<JobDraft["target"]>
            options={TARGETS}
            value={target}
            onChange={(value) => change({ target: value })}
          />
        </Field>
        {home && agents.length > 1 && (
          <Field label="Agent">
            <Select
              options={agents}
              value={agentId ?? home.defaultAgentId}
              onChange={(id) => change({ agentId: id })}
            />
          </Field>
        )}
        {save.error && <ErrorNotice error={save.error} />}
      </form>
    </Dialog>
  );
}
