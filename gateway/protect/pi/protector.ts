import { existsSync } from "node:fs";
import { join } from "node:path";
import type { PlannedChange } from "../../contract/protect.ts";
import { replaceUserFile } from "../../files/durable.ts";
import { pi } from "../../sources/pi/program.ts";
import { BUNDLE, locateProgram, type Protector, type ProtectorEnvironment } from "../protector.ts";
import { readIfPresent } from "../runtime/files.ts";
import { prepareFor, readBefore, removeMade } from "../undo.ts";

const FIRST_LINE = "// Written by Tidemark. To remove it: tidemark protect pi --off";

/** pi loads every script in its `extensions` folder, so no setting changes. */
export function protectPi(surroundings: ProtectorEnvironment): Protector {
  const { home, folder } = locateProgram(pi, surroundings);
  const file = join(home, "extensions", "tidemark.js");
  // Loaded by Node itself, since pi would compile a whole bundle at each start.
  const script = `${FIRST_LINE}
import { createRequire } from "node:module";

const bundle = ${JSON.stringify(join(folder, BUNDLE))};

export default (pi) => {
  try {
    createRequire(bundle)(bundle).register(pi);
  } catch {
    // Tidemark's folder is gone, and pi goes on without it.
  }
};
`;
  const isOurs = (text: string | undefined): boolean => text?.includes(FIRST_LINE) === true;

  return {
    id: pi.id,
    name: pi.name,
    folder,
    inspect: async () => ({
      found: existsSync(home),
      installed: readIfPresent(file)?.includes(JSON.stringify(join(folder, BUNDLE))) === true,
    }),
    async plan(on) {
      const text = readIfPresent(file);
      if (on && text !== undefined && !isOurs(text))
        return { changes: [], notes: [], obstacle: `${file} is not Tidemark's. Rename it, and try again.` };
      if (on ? text === script : !isOurs(text)) return { changes: [], notes: [] };
      const purpose = "The extension that adds the ledger to pi's requests.";
      const change: PlannedChange = on
        ? { action: text === undefined ? "create" : "edit", target: file, purpose, added: script, removed: text }
        : { action: "delete", target: file, purpose };
      return { changes: [change], notes: ["In a pi that is running now, type /reload."] };
    },
    async apply(on) {
      const text = readIfPresent(file);
      if (!on && isOurs(text)) await removeMade(file, readBefore(folder));
      if (!on || text === script) return;
      await prepareFor(file, folder);
      await replaceUserFile(file, script);
    },
  };
}
