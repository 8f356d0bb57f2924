import type { GatewayClient } from "../../../gateway/contract/gateway.ts";
import type { Tidemark } from "../contenders.ts";
import { timed } from "../measure.ts";

/** "whole" work must read or write a whole store, folder or transcript. "fixed" work need not. */
export type Job = "fixed" | "whole";

/** `again` is a fixed call that follows a whole one of the same method, and is listed apart from it. */
export type Calls = Record<Job | "again" | "untimed", GatewayClient["call"]>;

/** Runs a command, named by its words and any options that change its job. */
export type RunCommand = (name: string, ...args: string[]) => Promise<string>;

/** For quick work that changes nothing, whose few samples a pause for garbage would sway. */
export async function thrice(work: () => Promise<unknown>): Promise<void> {
  for (let pass = 0; pass < 3; pass++) await work();
}

/** The times of all the work done at one size, by name. */
export class Timings {
  readonly byName = new Map<string, { job: Job; samples: number[] }>();

  async record<Value>(name: string, job: Job, work: () => Promise<Value>): Promise<Value> {
    const [ms, value] = await timed(work);
    this.byName.set(name, { job, samples: [...(this.byName.get(name)?.samples ?? []), ms] });
    return value;
  }

  callsTo({ gateway }: Tidemark): Calls {
    const callAs =
      (job: Job, suffix = ""): GatewayClient["call"] =>
      (method, params) =>
        this.record(method + suffix, job, () => gateway.call(method, params));
    return { fixed: callAs("fixed"), whole: callAs("whole"), again: callAs("fixed", ", again"), untimed: gateway.call };
  }

  /** A command starts with nothing in memory, so it reads the store at least. */
  commandsOf(own: Tidemark): RunCommand {
    return (name, ...args) => this.record(`tidemark ${name}`, "whole", () => own.cli(...name.split(" "), ...args));
  }
}
