import { useMutation } from "@tanstack/react-query";
import { ChevronRight, FileInput, Folder, FolderOpen, MessageSquare, Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import { runCommand } from "../commands/registry.ts";
import { useDesktop } from "../data/connection.ts";
import { useLifecycle } from "../lifecycle/use-lifecycle.ts";
import { Button } from "../ui/button.tsx";
import { Logo } from "../ui/logo.tsx";
import { Notice } from "../ui/notice.tsx";
import { Spinner } from "../ui/progress.tsx";
import { showError } from "../ui/toast.tsx";
import { folderName } from "./home-name.ts";
import { pickTranscript } from "./import-file.ts";
import { useRecentHomes } from "./recent-homes.ts";

const MOST_RECENT = 3;

interface Failure {
  home: string;
  reason: string;
}

function describeFailure({ home, reason }: Failure): string {
  return reason.includes(home) ? reason : `${home} could not be opened. ${reason}`;
}

export function Welcome({ failure }: { failure?: Failure }): ReactNode {
  const desktop = useDesktop();
  const recent = useRecentHomes();
  const { create } = useLifecycle();
  const opening = useMutation({ mutationFn: ({ open }: { title: string; open(): Promise<unknown> }) => open() });
  if (!desktop) return null;

  const choices = [
    {
      title: "Try a sample",
      detail: "See a rule that an agent lost, and put it back. No key needed.",
      icon: Sparkles,
      open: () => desktop.call("openSample", {}),
    },
    {
      title: "Open a data folder",
      detail: "OpenClaw's or Tidemark's. Browsing changes nothing in it.",
      icon: FolderOpen,
      open: () => desktop.call("openHome", {}),
    },
    {
      title: "Import a transcript",
      detail: "From OpenClaw, Claude Code, Codex or pi. You work on a copy.",
      icon: FileInput,
      open: () => pickTranscript(desktop),
    },
    {
      title: "Start a conversation",
      detail: "With a local model, or a provider's key.",
      icon: MessageSquare,
      open: () => desktop.call("openOwnHome", {}).then(() => create().catch(showError)),
    },
    ...recent.slice(0, MOST_RECENT).map((path) => ({
      title: folderName(path),
      detail: path,
      icon: Folder,
      open: () => desktop.call("openHome", { path }),
    })),
  ];
  const problem = opening.error?.message ?? (failure && describeFailure(failure));

  return (
    <main className="flex h-full overflow-y-auto bg-panel select-none">
      <div className="m-auto flex w-124 flex-col gap-6 py-10">
        <div className="flex flex-col items-center text-center">
          <Logo className="mb-3 size-18" />
          <h1 className="text-2xl font-semibold tracking-tight">Welcome to Tidemark</h1>
          <p className="mt-2 max-w-104 text-md text-muted">
            When a long conversation is compacted, the agent can forget your rules. Tidemark shows what it lost, and
            puts it back.
          </p>
        </div>
        {problem && <Notice tone="danger">{problem}</Notice>}
        <div className="divide-y overflow-hidden rounded-xl border bg-raised">
          {choices.map(({ icon: Icon, ...choice }) => (
            <button
              key={choice.detail}
              type="button"
              onClick={() => opening.isPending || opening.mutate(choice)}
              className="flex w-full items-center gap-3.5 px-4 py-3 text-start -outline-offset-2 first:rounded-t-xl last:rounded-b-xl hover:bg-hover"
            >
              <span className="rounded-lg bg-accent-soft p-2 text-accent">
                <Icon className="size-4" />
              </span>
              <span className="min-w-0 flex-1">
                <span className="block truncate font-medium">{choice.title}</span>
                <span className="block truncate text-sm text-faint">{choice.detail}</span>
              </span>
              {opening.isPending && opening.variables.title === choice.title ? (
                <Spinner />
              ) : (
                <ChevronRight className="text-faint" />
              )}
            </button>
          ))}
        </div>
        <div className="flex flex-col items-center gap-2">
          {!failure && (
            <p className="text-sm text-faint">
              No sessions of OpenClaw, Claude Code, Codex or pi were found on this computer.
            </p>
          )}
          <Button variant="ghost" onClick={() => runCommand("connectRemote")}>
            Connect to a server
          </Button>
        </div>
      </div>
    </main>
  );
}
