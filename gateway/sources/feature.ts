import { GatewayError } from "../contract/errors.ts";
import type { HandlersOf } from "../contract/method.ts";
import { HOME_SOURCE, type SourceView, type sourceMethods } from "../contract/sources.ts";
import type { Feature } from "../core.ts";
import { statIfPresent } from "../files/stamp.ts";
import type { Ownership } from "../home/ownership.ts";
import type { SessionDirectory } from "../sessions/directory.ts";
import { HOME } from "../sessions/sources.ts";
import { sumOf } from "../shared/units.ts";

interface SourcesParts {
  home: string;
  /** The gateway that holds the home's sessions, where no folder does. */
  remoteUrl?: string;
  sessions: SessionDirectory;
  ownership: Pick<Ownership, "created">;
}

/** Lists the sources, switches them, and in a resident gateway follows them. */
export function createSources({
  home,
  remoteUrl,
  sessions,
  ownership,
}: SourcesParts): Feature<"sources.list" | "sources.set"> {
  const { programs } = sessions;
  async function list(): Promise<SourceView[]> {
    const agents = await sessions.agents();
    const found = remoteUrl !== undefined || statIfPresent(home) !== undefined;
    const own: SourceView = {
      id: HOME_SOURCE,
      name: ownership.created() || !found ? "Tidemark" : HOME.name,
      path: remoteUrl ?? home,
      found,
      enabled: true,
      canSwitchOff: false,
      sessionCount: sumOf(await Promise.all(agents.map(async (agent) => (await agent.rows()).size))),
      projects: [],
    };
    return [own, ...(await Promise.all(programs.map((program) => program.view())))];
  }

  const handlers: Omit<HandlersOf<typeof sourceMethods>, "sources.continue"> = {
    "sources.list": list,
    async "sources.set"({ id, enabled }) {
      if (id === HOME_SOURCE) throw new GatewayError("invalid", "The open data folder cannot be switched off.");
      await sessions.program(id).setEnabled(enabled);
      return list();
    },
  };
  return {
    handlers,
    start: async () => {
      for (const program of programs) program.start();
    },
    close: async () => void (await Promise.all(programs.map((program) => program.close()))),
  };
}
