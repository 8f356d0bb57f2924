/** The long fault suite: `npm run test:faults -- [KILLS]`. */
import pLimit from "p-limit";
import { killRepeatedly } from "./kills.ts";

const KILLS_PER_HOME = 10;
const HOMES_AT_ONCE = 4;

const wanted = Number(process.argv[2] ?? 1000);
if (!Number.isInteger(wanted) || wanted < 1)
  throw new Error("The number of kills should be a whole number, 1 or more.");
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
