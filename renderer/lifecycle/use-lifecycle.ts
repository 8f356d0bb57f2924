import type { Action } from "../../gateway/contract/home.ts";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { useGateway } from "../data/connection.ts";
import { useSessionUnavailable } from "../data/session-abilities.ts";
import { openSession } from "../state/view.ts";
import { showToast } from "../ui/toast.tsx";

interface LifecycleActions {
  create(): Promise<void>;
  reset(key: string): Promise<void>;
  fork(address: TranscriptAddress, entryId?: string): Promise<void>;
  branch(key: string, entryId: string): Promise<void>;
}

/** Each ends by showing the place where the conversation now goes on. */
export function useLifecycle(): LifecycleActions {
  const gateway = useGateway();
  const isReplying = async (key: string): Promise<boolean> =>
    (await gateway.call("chat.state", { key })).running !== null;
  return {
    create: async () => openSession({ key: (await gateway.call("sessions.create", {})).key }),
    async reset(key) {
      // As a command it waits in the queue, where it can be seen and taken back.
      if (await isReplying(key)) await gateway.call("chat.send", { key, text: "/new" });
      else await gateway.call("sessions.reset", { key });
      openSession({ key });
    },
    fork: async (address, entryId) =>
      openSession({ key: (await gateway.call("sessions.fork", { ...address, entryId })).key }),
    async branch(key, entryId) {
      if (await isReplying(key)) {
        const stop = { title: "Stop it", run: () => gateway.call("chat.stop", { key }) };
        showToast("The conversation moves there once the reply has ended.", stop, "branch");
      }
      const { previousLeafId } = await gateway.call("sessions.branch", { key, entryId });
      openSession({ key });
      const show = previousLeafId && { title: "Show it", run: () => openSession({ key, entryId: previousLeafId }) };
      showToast("The branch that you left is kept in the Branches tab.", show || undefined, "branch");
    },
  };
}

export function useUnavailableFor(session: SessionSummary | undefined, action: Action): string | undefined {
  return (
    useSessionUnavailable(action, session) ??
    (session?.archived ? "The session is archived. Unarchive it first." : undefined)
  );
}
