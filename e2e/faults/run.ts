/** The long fault suite: `npm run test:faults -- [KILLS | limits [PATTERN]]`. With no argument, both parts. */
import pLimit from "p-limit";
import { killRepeatedly } from "./kills.ts";
import { tryLimits } from "./limits/try-limits.ts";

const KILLS_PER_HOME = 10;
const HOMES_AT_ONCE = 4;

async function tryKills(wanted: number): Promise<void> {
  if (!Number.isInteger(wanted) || wanted < 1) throw new Error('Give a number of kills, 1 or more, or "limits".');
  const shares = Array.from({ length: Math.ceil(wanted / KILLS_PER_HOME) }, (_, home) =>
    Math.min(KILLS_PER_HOME, wanted - home * KILLS_PER_HOME),
  );
  const acknowledged: Record<string, number> = {};
  let kills = 0;
  await pLimit(HOMES_AT_ONCE).map(shares, async (share) => {
    for (const { kind } of await killRepeatedly(share)) acknowledged[kind] = (acknowledged[kind] ?? 0) + 1;
    kills += share;
    console.log(`${kills} of ${wanted} kills, nothing lost. Acknowledged: ${JSON.stringify(acknowledged)}`);
  });
}

const [part, pattern = ""] = process.argv.slice(2);
if (part !== "limits") await tryKills(Number(part ?? 1000));
if (part === "limits" || (part === undefined && process.platform === "linux")) {
  const failures = await tryLimits(new RegExp(pattern, "i"));
  console.log(failures ? `${failures} failed.` : "Every limit held.");
  process.exitCode = failures ? 1 : 0;
}
