import { findRelatives } from "../home/lifecycle/lineage.ts";
import type { SessionDirectory } from "../sessions/directory.ts";
import { requirePossible } from "../sessions/sources.ts";
import type { SessionListing } from "../views/list/listing.ts";
import type { Actor } from "./routing.ts";

interface ActorParts {
  sessions: SessionDirectory;
  listing: SessionListing;
}

/** Acts on other programs' sessions. Whatever is possible is recorded in our own folder. */
export function programActor({ sessions, listing }: ActorParts): Actor {
  return {
    async takesOver({ action, key }) {
      const session = key === undefined ? undefined : await sessions.findOfProgram(key);
      if (session && action) requirePossible(session, action);
      return session !== undefined;
    },
    routes: {
      /** No reset of ours applies to them. */
      async "sessions.lineage"({ key }) {
        return { policy: {}, ...(await findRelatives({ sessions, listing }, await sessions.get(key))) };
      },
      async "sessions.patch"({ key: typed, ...patch }) {
        const { key, row, agentId } = await sessions.get(typed);
        await sessions.program(agentId).patch(key, row, patch);
        return listing.summaryOf(await sessions.get(key));
      },
    },
  };
}
