import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { GatewayError, messageOf } from "../contract/errors.ts";
import type { HandlersOf } from "../contract/method.ts";
import type { AgentProtection, PlannedChange, ProtectionPlan, protectMethods } from "../contract/protect.ts";
import type { Core, Feature } from "../core.ts";
import { replaceFile } from "../files/durable.ts";
import { ignoreMissing } from "../files/errors.ts";
import { readFileStamp, statIfPresent } from "../files/stamp.ts";
import { SessionQueues } from "../sessions/queues.ts";
import { BUNDLE, type Protector, WEIGHTS } from "./protector.ts";
import { readRuns } from "./runtime/evidence.ts";
import { SESSIONS } from "./runtime/files.ts";
import { describeProtection } from "./status.ts";

const GLANCE_MS = 2000;

export interface ProtectParts extends Pick<Core, "events" | "log" | "sessions" | "additions"> {
  protectors: Protector[];
  /** The folder of the built bundles. By default, beside the built gateway. */
  bundles?: string;
}

export interface Protection extends Feature {
  handlers: HandlersOf<typeof protectMethods>;
}

/** One switch for each program, and the evidence of what our code did inside it. */
export function createProtection({ protectors, events, log, sessions, additions, bundles }: ProtectParts): Protection {
  additions.protectors = protectors;
  const queues = new SessionQueues();
  let timer: NodeJS.Timeout | undefined;

  function find(id: string): Protector {
    const protector = protectors.find((each) => each.id === id);
    if (protector) return protector;
    const ids = protectors.map((each) => each.id).join(", ");
    throw new GatewayError("not-found", `There is no agent "${id}" to protect. The agents are: ${ids}.`);
  }

  /** The files of its folder that are missing or out of date, by path. */
  async function listStaleFiles(protector: Protector): Promise<[path: string, text: string][]> {
    const { id, folder } = protector;
    const built = join(bundles ?? fileURLToPath(new URL("protect", import.meta.url)), id);
    const weights = await readFile(`${built}.${WEIGHTS}`, "utf8").catch(ignoreMissing);
    const files = {
      ...(weights && { [WEIGHTS]: weights }),
      [BUNDLE]: await readFile(`${built}.cjs`, "utf8"),
      ...(await protector.listFiles?.()),
    };
    const stale: [string, string][] = [];
    for (const [name, text] of Object.entries(files)) {
      const path = join(folder, name);
      if ((await readFile(path, "utf8").catch(ignoreMissing)) !== text) stale.push([path, text]);
    }
    return stale;
  }

  async function installFiles(protector: Protector): Promise<void> {
    for (const [path, text] of await listStaleFiles(protector)) await replaceFile(path, text);
  }

  async function planFolder(protector: Protector, on: boolean): Promise<PlannedChange[]> {
    const { folder, name } = protector;
    if (!on) {
      const purpose = "Tidemark's code and its records. The rules that you keep are stored elsewhere, and stay.";
      return statIfPresent(folder) ? [{ action: "delete", target: folder, purpose }] : [];
    }
    if ((await listStaleFiles(protector)).length === 0) return [];
    const purpose = `The code that runs inside ${name}, and its records. It uses no network and no model.`;
    return [{ action: statIfPresent(folder) ? "edit" : "create", target: folder, purpose }];
  }

  async function plan(protector: Protector, on: boolean): Promise<ProtectionPlan> {
    const { id, name } = protector;
    const steps = await protector.plan(on);
    const own = steps.obstacle ? [] : await planFolder(protector, on);
    return { id, name, on, ...steps, changes: on ? [...own, ...steps.changes] : [...steps.changes, ...own] };
  }

  async function set(protector: Protector, on: boolean): Promise<void> {
    const { obstacle } = await protector.plan(on);
    if (obstacle) throw new GatewayError("config", obstacle);
    if (on) await installFiles(protector);
    await protector.apply(on);
    if (!on) await rm(protector.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  /** What is installed follows the Tidemark that was last used. */
  function update(protector: Protector): Promise<void> {
    const run = async (): Promise<void> => {
      if (statIfPresent(protector.folder) && (await protector.inspect()).installed) await installFiles(protector);
    };
    return queues
      .run(protector.id, run)
      .catch((error) => log.warn("updating protection failed", { agent: protector.id, error: messageOf(error) }));
  }

  let updated: Promise<unknown> | undefined;
  async function describe(protector: Protector): Promise<AgentProtection> {
    updated ??= Promise.all(protectors.map(update));
    await updated;
    return describeProtection(protector);
  }

  return {
    handlers: {
      "protect.list": () => Promise.all(protectors.map(describe)),
      async "protect.session"(params) {
        const session = await sessions.get(params.key);
        const { key } = session;
        const protector = protectors.find(({ id }) => id === session.agent.source.id);
        return protector ? { agent: await describe(protector), runs: readRuns(protector.folder, key) } : { runs: [] };
      },
      "protect.plan": async ({ id, on }) => plan(find(id), on),
      async "protect.set"({ id, on }) {
        const protector = find(id);
        await queues.run(id, () => set(protector, on)).finally(() => events.emit({ type: "protect.changed" }));
        return describe(protector);
      },
    },
    async start() {
      const stampAll = async (): Promise<string> => {
        const used = protectors.filter(({ folder }) => statIfPresent(folder));
        const installations = await Promise.allSettled(used.map((protector) => protector.inspect()));
        return JSON.stringify([installations, used.map(({ folder }) => readFileStamp(join(folder, SESSIONS)))]);
      };
      let seen = stampAll();
      timer = setInterval(async () => {
        const before = seen;
        seen = stampAll();
        if ((await before) !== (await seen)) events.emit({ type: "protect.changed" });
      }, GLANCE_MS).unref();
      updated ??= Promise.all(protectors.map(update));
      await updated;
    },
    async close() {
      clearInterval(timer);
      await updated;
    },
  };
}
