import { type Command, InvalidArgumentError, Option } from "commander";
import type { JobView, Schedule, TaskRun, TaskState } from "../../contract/automation.ts";
import { GatewayError } from "../../contract/errors.ts";
import { examples, wholeNumber } from "../arguments.ts";
import { formatTable, formatTime, oneLine } from "../format.ts";
import { type Invocation, printWarnings, withGateway } from "../kit.ts";

interface AddOptions {
  cron?: string;
  tz?: string;
  every?: string;
  at?: number;
  main?: boolean;
  agent?: string;
}

function withHistory(command: Command, work: (invocation: Invocation) => Promise<void>): Promise<void> {
  return withGateway(command, { modernNode: true }, work);
}

export function addCronCommands(program: Command): void {
  const cron = program
    .command("cron")
    .description("list, add, pause and run scheduled jobs")
    .addHelpText(
      "after",
      examples('tidemark cron add Briefing "Sum up yesterday\'s notes" --cron "0 9 * * 1-5"', "tidemark cron runs ID"),
    );
  cron
    .command("list", { isDefault: true })
    .description("list jobs and heartbeats; the same as no command")
    .action((_options, command: Command) => withHistory(command, list));
  cron
    .command("add <name> <message>")
    .description("add a job; it runs while the app or `tidemark serve` is open")
    .addOption(new Option("--cron <pattern>", "minute, hour, day, month and weekday").conflicts(["every", "at"]))
    .addOption(
      new Option("--tz <zone>", "the pattern's time zone (default: this machine's)").conflicts(["every", "at"]),
    )
    .addOption(new Option("--every <duration>", "an interval such as 30m or 6h").conflicts("at"))
    .option("--at <time>", "once, at a time such as 2027-03-14T09:00", parseTime)
    .option("--main", "run in the main session, not in a fresh one")
    .option("--agent <id>", "the agent (default: the default agent)")
    .action((name: string, message: string, options: AddOptions, command: Command) =>
      withGateway(command, { create: true }, async ({ gateway, report }) => {
        const job = { name, message, schedule: await parseSchedule(options), agentId: options.agent };
        const saved = await gateway.call("cron.save", { ...job, target: options.main ? "main" : "isolated" });
        report(saved, (added) => `Added job ${added.id}. Next run: ${describeNextRun(added)}.`);
      }),
    );
  for (const [verb, enabled] of [
    ["pause", false],
    ["resume", true],
  ] as const) {
    cron
      .command(`${verb} <id>`)
      .description(`${verb} a job's schedule`)
      .action((id: string, _options, command: Command) =>
        withGateway(command, {}, async ({ gateway, report }) =>
          report(
            await gateway.call("cron.enable", { id, enabled }),
            (job) => `Next run of ${id}: ${describeNextRun(job)}.`,
          ),
        ),
      );
  }
  for (const [verb, method, description, done] of [
    ["remove", "cron.remove", "delete a job and its run history", "Removed"],
    [
      "allow",
      "automation.allow",
      "let a job, heartbeat or webhook run in a data folder that Tidemark did not create",
      "Allowed",
    ],
  ] as const) {
    cron
      .command(`${verb} <id>`)
      .description(description)
      .action((id: string, _options, command: Command) =>
        withHistory(command, async ({ gateway, report }) => {
          await gateway.call(method, { id });
          report({ id }, () => `${done} ${id}.`);
        }),
      );
  }
  cron
    .command("run <id>")
    .description("run a job or a heartbeat now, and wait for it")
    .action((id: string, _options, command: Command) =>
      withHistory(command, async ({ gateway, report, share }) => {
        await share();
        const run = await gateway.call("automation.run", { id });
        if (run.status === "failed")
          throw new GatewayError("model", run.detail ?? "The run failed.", { remedies: run.remedies });
        report(run, ({ status, detail }) => detail ?? `The run was ${status}.`);
      }),
    );
  cron
    .command("runs <id>")
    .description("list a job's runs, newest first")
    .option("--limit <count>", "the most to list", wholeNumber(1, 2000), 20)
    .action((id: string, { limit }: { limit: number }, command: Command) =>
      withHistory(command, async ({ gateway, report }) =>
        report(await gateway.call("automation.runs", { id, limit }), describeRuns),
      ),
    );
}

async function list({ gateway, report }: Invocation): Promise<void> {
  const status = await gateway.call("automation.status", {});
  const { describeInterval, describeSchedule } = await import("../../shared/schedule-words.ts");
  const { jobs, heartbeats, webhook, problems, resident } = status;
  const row = (task: TaskState | JobView, name: string, when: string): string[] => [
    task.id,
    oneLine(name, 40),
    when,
    describeNextRun(task),
    task.lastRun?.status ?? "",
  ];
  const rows = [
    ...jobs.map((job) => row(job, job.name, describeSchedule(job.schedule, formatTime, job.timeZone))),
    ...heartbeats.map((heartbeat) => row(heartbeat, "Heartbeat", describeInterval(heartbeat.everyMs))),
    ...(webhook.enabled ? [row(webhook, "Webhook", webhook.url ?? webhook.problem ?? "not listening")] : []),
  ];
  printWarnings(
    rows.length > 0 && !resident ? [...problems, "Nothing runs until the app or `tidemark serve` is open."] : problems,
  );
  const theirs = await gateway.call("openclaw.jobs", {});
  printWarnings(theirs.problem ? [theirs.problem] : []);
  const theirRows = theirs.jobs.map(({ id, name, enabled, schedule, nextRunAt, lastStatus = "" }) => [
    oneLine(id, 40),
    oneLine(name, 40),
    schedule ? oneLine(describeSchedule(schedule, formatTime), 80) : "On an event",
    enabled ? describeNextRun({ needsApproval: false, nextRunAt }) : "paused",
    oneLine(lastStatus, 20),
  ]);
  const heading = ["ID", "NAME", "WHEN", "NEXT", "LAST"];
  const tables = [
    rows.length > 0 && formatTable([heading, ...rows]),
    theirRows.length > 0 && `OpenClaw runs these:\n${formatTable([heading, ...theirRows])}`,
  ];
  const none = theirs.problem ? "Tidemark has no jobs of its own." : "No jobs.";
  report({ ...status, openclaw: theirs }, () => tables.filter(Boolean).join("\n\n") || none);
}

function describeNextRun({ needsApproval, nextRunAt, schedulesOff }: Omit<TaskState, "id"> & Partial<JobView>): string {
  if (schedulesOff) return "none, as cron.enabled is false";
  if (needsApproval) return "after `cron allow`";
  return nextRunAt ? formatTime(nextRunAt) : "none";
}

function describeRuns(runs: TaskRun[]): string {
  const rows = runs.map(({ startedAt, trigger, status, detail = "" }) => [
    formatTime(startedAt),
    trigger,
    status,
    // A failure's last sentence is its cure.
    oneLine(detail, status === "failed" ? detail.length : 80),
  ]);
  return rows.length > 0 ? formatTable([["STARTED", "BY", "STATUS", "DETAIL"], ...rows]) : "No runs yet.";
}

async function parseSchedule({ cron, tz, every, at }: AddOptions): Promise<Schedule> {
  if (cron !== undefined) return { kind: "cron", pattern: cron, timeZone: tz };
  if (at !== undefined) return { kind: "at", at };
  if (every === undefined) throw new GatewayError("invalid", "Say when the job runs, with --cron, --every or --at.");
  const everyMs = (await import("../../config/values.ts")).duration("m").safeParse(every).data;
  if (everyMs === undefined) throw new GatewayError("invalid", "--every should be a duration such as 30m or 6h.");
  return { kind: "every", everyMs: Math.round(everyMs) };
}

function parseTime(text: string): number {
  const time = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(text) ? Date.parse(text) : Number.NaN;
  if (Number.isNaN(time)) throw new InvalidArgumentError("It should be a date and time such as 2027-03-14T09:00.");
  return time;
}
