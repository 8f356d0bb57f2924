import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import type { ExportFormat } from "../../gateway/contract/search.ts";
import { readExport } from "../../gateway/shared/export-stream.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { useDesktop, useGateway } from "../data/connection.ts";
import { useGatewayQuery } from "../data/queries.ts";
import type { SessionLocation } from "../state/view.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field, Select } from "../ui/fields.tsx";
import { baseName } from "../ui/format.ts";
import { Progress } from "../ui/progress.tsx";
import { showError, showToast } from "../ui/toast.tsx";
import { chooseDestination } from "./destination.ts";

type ExportScope = "session" | "transcript" | "branch" | "entry";

const FORMATS = [
  { value: "md", title: "Markdown", hint: "For notes, issues and editors." },
  { value: "html", title: "HTML", hint: "One page with its images, which opens in any browser." },
  { value: "jsonl", title: "JSONL", hint: "A transcript that can be imported again." },
] as const;

interface ExportDialogProps {
  place: SessionLocation;
  firstScope: ExportScope;
  onClose(): void;
}

function describeSecrets(count: number | undefined): string {
  if (count === undefined) return "Looking for keys and passwords…";
  const found =
    count > 0
      ? `${formatCount(count, "key or password", "keys and passwords")} will be masked.`
      : "No key or password was found.";
  return `${found} Not every secret can be recognised, so read the export before you share it.`;
}

export function ExportDialog({
  place: { key, transcriptId, entryId },
  firstScope,
  onClose,
}: ExportDialogProps): ReactNode {
  const [gateway, desktop] = [useGateway(), useDesktop()];
  const [format, setFormat] = useState<ExportFormat>("md");
  const [scope, setScope] = useState(firstScope);
  const cancelled = useRef(false);
  const session = useGatewayQuery("sessions.get", { key }).data;
  const around = entryId ? { key, transcriptId, around: entryId, limit: 1 } : undefined;
  const page = useGatewayQuery("transcript.page", around).data;
  const scopes: { value: ExportScope; title: string }[] = [
    {
      value: "session",
      title: format === "jsonl" ? "The current transcript, with all its branches" : "The whole session",
    },
  ];
  if (transcriptId) scopes.push({ value: "transcript", title: "The earlier transcript on show" });
  if (page?.active === false) scopes.push({ value: "branch", title: "The selected message's whole branch" });
  if (entryId) scopes.push({ value: "entry", title: "Up to the selected message" });

  const leafId = { session: undefined, transcript: undefined, branch: page?.leafId ?? undefined, entry: entryId }[
    scope
  ];
  const request = { key, format, leafId, transcriptId: scope === "session" ? undefined : transcriptId };
  const secrets = useQuery({
    queryKey: ["exportSecrets", request],
    async queryFn() {
      const { exportId, secretCount } = await gateway.call("export.start", request);
      await gateway.call("export.cancel", { exportId });
      return secretCount;
    },
    gcTime: 0,
  });

  async function save(): Promise<void> {
    const { exportId, fileName } = await gateway.call("export.start", request);
    const destination = await chooseDestination(fileName, desktop);
    if (!destination) return gateway.call("export.cancel", { exportId });
    let whole = false;
    try {
      for await (const text of readExport(gateway, exportId)) {
        if (cancelled.current) return;
        await destination.write(text);
      }
      whole = true;
    } finally {
      await destination.end(whole);
    }
    const { path } = destination;
    const reveal = path ? { title: "Show", run: () => desktop?.call("reveal", { path }) } : undefined;
    showToast(`Exported ${path ? baseName(path) : fileName}.`, reveal);
    onClose();
  }

  function cancel(): void {
    cancelled.current = true;
    onClose();
  }

  const saving = useMutation({ mutationFn: save, onError: (error) => showError(error) });
  const footer = (
    <>
      <Button onClick={cancel}>Cancel</Button>
      <Button variant="primary" busy={saving.isPending} disabled={secrets.isPending} onClick={() => saving.mutate()}>
        Export
      </Button>
    </>
  );
  return (
    <Dialog title={session ? `Export “${session.title}”` : "Export"} footer={footer} onClose={cancel}>
      <div className="flex flex-col gap-3">
        <Field label="Format" hint={FORMATS.find(({ value }) => value === format)?.hint}>
          <Select<ExportFormat> options={FORMATS} value={format} onChange={setFormat} />
        </Field>
        <Field label="Include">
          <Select<ExportScope> options={scopes} value={scope} onChange={setScope} />
        </Field>
        <p role="status" className="min-h-10 text-sm text-muted">
          {secrets.error?.message ?? describeSecrets(secrets.data)}
        </p>
        {saving.isPending && <Progress label="Exporting" />}
      </div>
    </Dialog>
  );
}
