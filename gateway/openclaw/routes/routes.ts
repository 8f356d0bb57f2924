import type { Handlers, MethodName } from "../../contract/gateway.ts";
import type { Action } from "../../contract/home.ts";
import type { OpenClawStatus } from "../../contract/openclaw.ts";
import { isOpenClaws, requirePossible } from "../authority.ts";

/** The action that each changing method belongs to. */
const ACTION_OF: Partial<Record<MethodName, Action>> = {
  "sessions.patch": "organise",
  "sessions.create": "reset",
  "sessions.reset": "reset",
  "sessions.import": "import",
  "sessions.continue": "branch",
  "sessions.branch": "branch",
  "sessions.fork": "branch",
  "chat.send": "send",
  "chat.edit": "branch",
  "chat.resume": "branch",
  "compaction.run": "compact",
  "compaction.keep": "send",
  "compaction.draft": "preview",
  "compaction.commit": "preview",
  "compaction.undo": "undo",
  "compaction.restore": "undo",
  "compaction.branch": "branch",
  "compaction.retire": "pinMessage",
  "transcript.pin": "pinMessage",
  "sessions.delete": "delete",
  "agents.delete": "delete",
  "cleanup.apply": "maintain",
  "trash.restore": "maintain",
  "automation.allow": "automate",
  "automation.run": "automate",
  "cron.save": "automate",
  "cron.enable": "automate",
  "settings.set": "configure",
};

type AnyHandler = (params: never) => Promise<unknown>;

/**
 * Decides at each call, since OpenClaw starts and stops while we run. In a home that is OpenClaw's, a method takes
 * its route through the gateway, or is refused with the reason. In any other it is ours.
 */
export function chooseRoutes(
  own: Handlers,
  routes: Partial<Handlers>,
  statusNow: () => Promise<OpenClawStatus>,
): Partial<Handlers> {
  const names = Object.keys({ ...ACTION_OF, ...routes }) as MethodName[];
  const choose = async (name: MethodName, params: never): Promise<unknown> => {
    const status = await statusNow();
    const action = ACTION_OF[name];
    const route = isOpenClaws(status) ? routes[name] : undefined;
    if (action && isOpenClaws(status)) requirePossible(action, status);
    return ((route ?? own[name]) as AnyHandler)(params);
  };
  return Object.fromEntries(names.map((name) => [name, (params: never) => choose(name, params)]));
}
