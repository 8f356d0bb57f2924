import type { Handlers, MethodName } from "../contract/gateway.ts";
import type { Action } from "../contract/home.ts";
import { asRecord, asString } from "../shared/json.ts";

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
  "compaction.keep": "pinMessage",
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

/** A source's way of acting on its sessions. */
export interface Actor {
  /** The methods that it may carry out in a way of its own. */
  readonly routes: Partial<Handlers>;
  /** Whether its routes apply now. Throws, with the reason, if the action is not possible. */
  takesOver(call: { method: MethodName; action?: Action; key?: string }): Promise<boolean>;
}

type AnyHandler = (params: unknown) => Promise<unknown>;

/** Hands each call to the first actor that takes it over. With no route for it there, it is done the common way. */
export function routeBySource<Common extends Partial<Handlers>>(common: Common, actors: readonly Actor[]): Common {
  const names = Object.keys(Object.assign({}, ACTION_OF, ...actors.map(({ routes }) => routes))) as MethodName[];
  async function route(name: MethodName, params: unknown): Promise<unknown> {
    // The key of a session that is yet to be made says nothing of its source.
    const key = name === "sessions.create" || name === "sessions.import" ? undefined : asString(asRecord(params).key);
    for (const actor of actors) {
      if (await actor.takesOver({ method: name, action: ACTION_OF[name], key }))
        return ((actor.routes[name] ?? common[name]) as AnyHandler)(params);
    }
    return (common[name] as AnyHandler)(params);
  }
  return { ...common, ...Object.fromEntries(names.map((name) => [name, (params: unknown) => route(name, params)])) };
}
