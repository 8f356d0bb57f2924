import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Remedy } from "../../gateway/contract/remedies.ts";
import { runCommand } from "../commands/registry.ts";
import { useDesktop, useGateway, useRemote } from "../data/connection.ts";
import { showSettings } from "../settings/section.ts";
import { showScreen, useView } from "../state/view.ts";
import { Button } from "../ui/button.tsx";
import type { RemedyProps } from "../ui/error-notice.tsx";
import { lazyPart } from "../ui/lazy-part.tsx";
import { copyText, showError } from "../ui/toast.tsx";

const ChooseModel = lazyPart(async () => (await import("./choose-model.tsx")).ChooseModel);

type RemedyButtonProps = RemedyProps & { remedy: Remedy };

interface RemedyAction {
  title: string;
  run(): unknown;
}

/** Undefined where the remedy has no meaning, or is on the screen already. */
function useStep({ remedy, error, sessionKey, onCured }: RemedyButtonProps): RemedyAction | undefined {
  const gateway = useGateway();
  const desktop = useDesktop();
  const remote = useRemote();
  const screen = useView((view) => view.screen);
  const isOpenSession = useView((view) => view.screen === "sessions" && !!sessionKey && view.key === sessionKey);
  const curing = (title: string, work: () => Promise<unknown>): RemedyAction => ({
    title,
    run: () => work().then(() => onCured?.()),
  });

  switch (remedy.kind) {
    case "set-key":
      return {
        title: "Enter a key",
        run: async () => (await import("../settings/key-dialog.tsx")).askForKey(remedy.name, { onSaved: onCured }),
      };
    case "edit-server":
      return {
        title: "Edit the server",
        run: async () => (await import("../settings/edit-server-dialog.tsx")).editServer(remedy.provider, onCured),
      };
    case "choose-model":
    case "model-settings":
      return screen === "settings" ? undefined : { title: "Model settings", run: () => showSettings("Models") };
    case "open-link": {
      const { title, url } = remedy;
      if (!url.startsWith("https://")) return undefined;
      return { title, run: () => (desktop ? desktop.call("openLink", { url }) : open(url, "_blank", "noreferrer")) };
    }
    case "compact":
      return isOpenSession ? { title: "Compact", run: () => runCommand("compact") } : undefined;
    case "start-afresh":
      return isOpenSession ? { title: "Start afresh", run: () => runCommand("resetSession") } : undefined;
    case "unarchive":
      return curing("Unarchive", () => gateway.call("sessions.patch", { key: remedy.key, archived: false }));
    case "stop":
      return curing("Stop it", () => gateway.call("chat.stop", { key: remedy.key }));
    case "continue-copy":
      return { title: "Continue in Tidemark", run: () => runCommand("continueInTidemark") };
    case "show-file":
      return desktop && !remote
        ? { title: "Show the file", run: () => desktop.call("reveal", { path: remedy.path }) }
        : { title: "Copy the path", run: () => copyText(remedy.path) };
    case "free-space":
      return screen === "storage" ? undefined : { title: "Open Storage", run: () => showScreen("storage") };
    case "report":
      return { title: "Copy for a report", run: () => copyText(error.message) };
    case "list":
      return undefined;
  }
}

export function RemedyButton(props: RemedyButtonProps): ReactNode {
  const { remedy, error, sessionKey, size = "small", onCured } = props;
  const step = useStep(props);
  const { mutate, isPending } = useMutation({
    mutationFn: async () => step?.run(),
    onError: (cause) => showError(cause),
  });
  // The summariser may be another model than the session's, so that one is chosen in Settings.
  if (remedy.kind === "choose-model" && sessionKey && !error.offerDigest)
    return <ChooseModel sessionKey={sessionKey} onChosen={onCured} />;
  if (!step) return null;
  return (
    <Button size={size} busy={isPending} onClick={() => mutate()}>
      {step.title}
    </Button>
  );
}
