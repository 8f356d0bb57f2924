import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { examples } from "./arguments.ts";
import { addAttentionCommands } from "./commands/attention.ts";
import { addCompactCommands } from "./commands/compact.ts";
import { addContextCommand } from "./commands/context.ts";
import { addHandoffCommand } from "./commands/handoff.ts";
import { addImportCommand } from "./commands/import.ts";
import { addKeysCommands } from "./commands/keys.ts";
import { addLifecycleCommands } from "./commands/lifecycle.ts";
import { addLogsCommand } from "./commands/logs.ts";
import { addMaintenanceCommands } from "./commands/maintenance.ts";
import { addOpenClawCommands } from "./commands/openclaw.ts";
import { addProtectCommand } from "./commands/protect.ts";
import { addRulesCommands } from "./commands/rules.ts";
import { addSearchCommands } from "./commands/search.ts";
import { addSendCommands } from "./commands/send.ts";
import { addServeCommand } from "./commands/serve.ts";
import { addSessionsCommand } from "./commands/sessions.ts";
import { addSourcesCommands } from "./commands/sources.ts";
import { addStatusCommand } from "./commands/status.ts";
import { addUsageCommand } from "./commands/usage.ts";
import { stripControls } from "./output.ts";

/** Every command file loads at each start, so each imports what is heavy only inside its action. */
export function createProgram(): Command {
  const program = new Command("tidemark")
    .description(`${manifest.description}\nWith no command, opens the window.`)
    .version(manifest.version, "-V, --version", "print the version")
    .option(
      "--home <dir>",
      "the data folder to use (default: TIDEMARK_HOME, the last opened, OpenClaw's, or ~/.tidemark)",
    )
    .option("--json", "print only JSON on stdout")
    .option("--trust", "allow, without asking, the addresses, workspace and plugins in this data folder's config")
    .helpOption("-h, --help", "print this help")
    .commandsGroup("Help:")
    .helpCommand("help [command]", "print a command's help")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(stripControls(text.replace(/^error:/, "tidemark:"))) })
    .showHelpAfterError("Add --help to see how the command is used.")
    .addHelpText(
      "after",
      examples(
        "tidemark attention",
        "tidemark protect claude-code",
        "tidemark sessions --source all",
        "tidemark context agent:main:main",
        'tidemark compact agent:main:main --focus "the open bugs" --dry-run',
      ),
    )
    .exitOverride();

  program.commandsGroup("Sessions:");
  const sessions = addSessionsCommand(program);
  addSourcesCommands(program);
  addAttentionCommands(program);
  addContextCommand(program);
  addUsageCommand(program);
  addRulesCommands(program);
  addProtectCommand(program);
  addCompactCommands(program);
  addHandoffCommand(program);
  addSendCommands(program);
  addSearchCommands(program);
  addImportCommand(program);
  addLifecycleCommands(program, sessions);
  addOpenClawCommands(program);

  program.commandsGroup("The data folder:");
  addStatusCommand(program);
  addServeCommand(program);
  addLogsCommand(program);
  addKeysCommands(program);
  addMaintenanceCommands(program, sessions);
  return program;
}
