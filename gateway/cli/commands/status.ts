import type { Command } from "commander";
import type { Activity, HomeStatus } from "../../contract/home.ts";
import { formatCount } from "../../shared/format-number.ts";
import { formatTable } from "../format.ts";
import { withGateway } from "../kit.ts";

interface StatusReport extends HomeStatus {
  /** Whether the app or `serve` answered, and not a gateway opened for this command alone. */
  running: boolean;
  activities: Activity[];
}

const WRITERS: Record<HomeStatus["writer"], string> = {
  tidemark: "made by Tidemark",
  openclaw: "made through the OpenClaw gateway that is running on this data folder",
  none: "not possible now",
};

export function addStatusCommand(program: Command): void {
  program
    .command("status")
    .description("show the data folder, its sessions and any work in progress")
    .action((_options, command: Command) =>
      withGateway(command, {}, async ({ gateway, status, report }) => {
        const activities = await gateway.call("activity.list", {});
        report({ ...status, running: status.pid !== process.pid, activities }, describe);
      }),
    );
}

function describe(status: StatusReport): string {
  return formatTable([
    ["Data folder", status.path],
    ["Host", status.host],
    ["Tidemark", status.running ? `running, process ${status.pid}` : "not running; commands work without it"],
    ["Changes", WRITERS[status.writer]],
    ...[...new Set(Object.values(status.unavailable))].map((reason) => ["", reason]),
    ...status.agents.map(({ id, sessionCount, storePath }) => [
      `Agent ${id}`,
      `${formatCount(sessionCount, "session")} in ${storePath}`,
    ]),
    ...status.activities.map(({ phase, key }) => ["Working", key ? `${phase}: ${key}` : phase]),
  ]);
}
