import { keepPreviousData, useMutation } from "@tanstack/react-query";
import { ChevronDown, Copy, Download, SquarePen, SquareTerminal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { HANDOFF_TOKENS } from "../../gateway/contract/constants.ts";
import type { Handoff } from "../../gateway/contract/handoff.ts";
import { useDesktop, useGateway, useRemote } from "../data/connection.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { chooseDestination } from "../search/destination.ts";
import { useGoToCopy } from "../sources/continue-actions.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { confirm } from "../ui/dialog-host.tsx";
import { Select, TextArea } from "../ui/fields.tsx";
import { baseName, formatTokens } from "../ui/format.ts";
import { Menu, MenuItems } from "../ui/menu.tsx";
import { Notice } from "../ui/notice.tsx";
import { Spinner } from "../ui/progress.tsx";
import { Loaded } from "../ui/states.tsx";
import { copyText, showError, showToast } from "../ui/toast.tsx";

const SIZES = [1000, 2000, HANDOFF_TOKENS.usual, 8000, HANDOFF_TOKENS.most].map((tokens) => ({
  value: String(tokens),
  title: `Up to ${tokens / 1000}k tokens`,
}));

interface LaunchCommand {
  name: string;
  command: string;
}

function LaunchCommand({ name, command }: LaunchCommand): ReactNode {
  const where = useRemote() ? "on the server" : "in a terminal";
  return (
    <section aria-label="Command" className="flex shrink-0 items-start gap-3 rounded-md border bg-inset px-3 py-2">
      <div className="min-w-0 flex-1">
        <p role="status" className="text-sm text-muted">
          The brief is saved. Run this {where} to start {name} with it:
        </p>
        <p className="mt-1 font-mono text-sm wrap-anywhere select-all">{command}</p>
      </div>
      <Button size="small" variant="primary" icon={Copy} onClick={() => copyText(command)}>
        Copy the command
      </Button>
    </section>
  );
}

interface WaysOutProps {
  brief: Handoff;
  title: string;
  onLaunch(launch: LaunchCommand): void;
  onClose(): void;
}

function WaysOut({ brief: { text, fileName, project, programs }, title, onLaunch, onClose }: WaysOutProps): ReactNode {
  const [gateway, desktop, goToCopy] = [useGateway(), useDesktop(), useGoToCopy()];
  const unavailable = text.trim() ? undefined : "The brief is empty.";

  async function save(): Promise<void> {
    const destination = await chooseDestination(fileName, desktop);
    if (!destination) return;
    let whole = false;
    try {
      await destination.write(text);
      whole = true;
    } finally {
      await destination.end(whole);
    }
    showToast(`Saved ${destination.path ? baseName(destination.path) : fileName}.`);
  }
  const start = useMutation({
    mutationFn: () => goToCopy(() => gateway.call("handoff.start", { text, title: `Handoff: ${title}`.slice(0, 500) })),
    onSuccess: onClose,
    onError: (error) => showError(error),
  });
  const here = { title: "Tidemark", detail: "A new session, here", icon: SquarePen, run: () => start.mutate() };
  const elsewhere = programs.map(({ id, name }) => ({
    title: name,
    icon: SquareTerminal,
    run: async () => onLaunch({ name, ...(await gateway.call("handoff.command", { program: id, text, project })) }),
  }));
  const trigger = (
    <Button variant="primary" busy={start.isPending} disabled={!!unavailable}>
      Start in
      <ChevronDown />
    </Button>
  );
  return (
    <>
      <Button icon={Copy} unavailable={unavailable} onClick={() => copyText(text)}>
        Copy
      </Button>
      <Button icon={Download} unavailable={unavailable} onClick={() => save().catch(showError)}>
        Save…
      </Button>
      <Menu trigger={trigger}>
        <MenuItems actions={[here]} />
        <MenuItems label="Get the command for" actions={elsewhere} />
      </Menu>
    </>
  );
}

export function HandoffDialog({ sessionKey: key, onClose }: { sessionKey: string; onClose(): void }): ReactNode {
  const [tokens, setTokens] = useState(HANDOFF_TOKENS.usual);
  const [edited, setEdited] = useState<string>();
  const [launch, setLaunch] = useState<LaunchCommand>();
  const title = useGatewayQuery("sessions.get", { key }).data?.title ?? key;
  const query = useGatewayQuery("handoff.write", { key, tokens }, { gcTime: 0, placeholderData: keepPreviousData });
  const brief = query.data && { ...query.data, text: edited ?? query.data.text };

  async function resize(chosen: string): Promise<void> {
    const question = { title: "Write the brief again?", description: "Your edits are lost.", action: "Write again" };
    if (edited !== undefined && !(await confirm(question))) return;
    setEdited(undefined);
    setLaunch(undefined);
    setTokens(Number(chosen));
  }

  const size = edited === undefined ? brief && `${formatTokens(brief.tokens, "estimated")} tokens` : "Edited";
  const footer = (
    <>
      <Select aria-label="Size" className="w-40" options={SIZES} value={String(tokens)} onChange={resize} />
      <p role="status" className="figures me-auto flex items-center text-sm text-faint">
        {query.isPlaceholderData ? <Spinner /> : size}
      </p>
      {brief && <WaysOut brief={brief} title={title} onLaunch={setLaunch} onClose={onClose} />}
    </>
  );
  return (
    <Dialog
      wide
      title={`Hand off “${title}”`}
      description="A brief from which a fresh session can take over. Keys and passwords are masked where they can be recognised, so read it before you share it."
      footer={footer}
      onClose={onClose}
    >
      <div className="flex h-[52vh] flex-col gap-3">
        <Loaded query={query} label="Writing the brief">
          {({ text, lacksRules }) => (
            <>
              {lacksRules && (
                <Notice quiet tone="warning">
                  Some of your rules found no room. Choose a larger size to fit more.
                </Notice>
              )}
              <TextArea
                aria-label="Brief"
                spellCheck={false}
                readOnly={query.isPlaceholderData}
                value={edited ?? text}
                className="min-h-0 flex-1 px-3 font-mono text-sm"
                onChange={({ target }) => {
                  setEdited(target.value);
                  // The file that it names has the text as it was.
                  setLaunch(undefined);
                }}
              />
              {launch && <LaunchCommand {...launch} />}
            </>
          )}
        </Loaded>
      </div>
    </Dialog>
  );
}
