import {
  type CacheMiss,
  MISS_CAUSES,
  type MissCause,
  type MissTotals,
  type TurnAddress,
  type UsageGrouping,
  type UsageQuery,
  type UsageReport,
  type UsageRow,
} from "../../contract/usage.ts";
import * as column from "./calls.ts";
import { COLUMNS, KINDS, type Tally } from "./calls.ts";
import { estimateCost, estimateMissCost, type Price } from "./prices.ts";
import { Sum } from "./sum.ts";

/** A transcript, with all that its calls are grouped by. */
export interface Account {
  /** Empty if no session has it any longer. */
  key: string;
  /** Undefined for its session's current transcript. */
  transcriptId: string | undefined;
  /** The key of the session that a person started: its own, unless it is a sub-agent. */
  session: string;
  source: string;
  agent: string;
  project: string;
  tally: Tally;
  /** 1 for each row that is counted elsewhere. */
  copies: Uint8Array;
}

export type Prices = ReadonlyMap<string, Price | undefined>;

export type Summed = Omit<UsageReport, "costliestMisses" | "reading" | "problems"> & { costliestMisses: CacheMiss[] };

interface Place {
  account: Account;
  row: number;
  /** Dollars, or where the price is unknown, a trifle for each token. */
  weight: number;
}

interface Group {
  sum: Sum;
  peak: Place;
}

/** Consecutive calls of one transcript, day and model, which fall into the same row of every grouping. */
interface Run extends Group {
  ids: Record<UsageGrouping, string>;
  model: number;
  from: number;
  until: number;
  isWanted: boolean;
}

const UNPRICED_WEIGHT = 1e-12;

/** Sums the calls that a query asks for. Each row's label is its id. */
export function sumCalls(
  accounts: readonly Account[],
  prices: Prices,
  query: Omit<UsageQuery, "wait" | "missCount">,
  missLimit = 0,
): Summed {
  const { by, since = Number.NEGATIVE_INFINITY, until = Number.POSITIVE_INFINITY, source, only } = query;
  const filters = Object.entries(only) as [UsageGrouping, string][];
  const runs: Run[] = [];
  const overhead = new Overhead();
  for (const account of accounts) {
    if (source !== undefined && account.source !== source) continue;
    const { rows, models } = account.tally;
    const modelPrices = models.map((model) => prices.get(model));
    let run: Run | undefined;
    for (let row = 0; row < rows.length; row += COLUMNS) {
      const time = rows[row + column.TIME] as number;
      const model = rows[row + column.MODEL] as number;
      if (account.copies[row / COLUMNS] || time < since || time >= until) continue;
      if (!run || run.model !== model || time < run.from || time >= run.until) {
        run = startRun(account, row, filters);
        if (run.isWanted) runs.push(run);
      }
      if (!run.isWanted) continue;
      const price = modelPrices[model];
      const recorded = rows[row + column.RECORDED_COST] as number;
      const dollars = recorded || (price && estimateCost(rows, row, price));
      const kind = rows[row + column.KIND];
      if (kind !== KINDS.reply || rows[row + column.MISSED]) overhead.add(account, row, dollars, price);
      if (kind !== KINDS.compaction) addCall(run, row, dollars, recorded === 0);
    }
  }
  const called = runs.filter(({ sum }) => sum.calls > 0);
  const totals = new Sum();
  for (const { sum } of called) totals.add(sum);
  return {
    totals: totals.toTotals(),
    rows: Object.fromEntries(by.map((grouping) => [grouping, groupRuns(called, grouping, query)])),
    ...overhead.summarise(missLimit),
    unpricedModels: [...new Set(called.flatMap(({ sum, ids }) => (sum.unpricedCalls > 0 ? ids.model : [])))].sort(),
  };
}

function startRun(account: Account, row: number, filters: [UsageGrouping, string][]): Run {
  const { session, agent, project, tally } = account;
  const model = tally.rows[row + column.MODEL] as number;
  const time = tally.rows[row + column.TIME] as number;
  const date = new Date(time);
  const parts = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
  const day = time > 0 && parts[0] ? parts.map((part) => String(part).padStart(2, "0")).join("-") : "";
  const ids = { day, session, agent, project, model: tally.models[model] ?? "" };
  const [from, until] = day ? [date.setHours(0, 0, 0, 0), date.setHours(24)] : [time, time + 1];
  const isWanted = filters.every(([grouping, id]) => ids[grouping] === id);
  return { ids, model, from, until, isWanted, sum: new Sum(), peak: { account, row, weight: -1 } };
}

function addCall({ sum, peak }: Run, row: number, dollars: number | undefined, isEstimate: boolean): void {
  const { rows } = peak.account.tally;
  const before = sum.tokens;
  sum.input += rows[row + column.INPUT] as number;
  sum.output += rows[row + column.OUTPUT] as number;
  sum.cacheRead += rows[row + column.CACHE_READ] as number;
  sum.cacheWrite += rows[row + column.CACHE_WRITE] as number;
  sum.addCost(dollars, isEstimate);
  const weight = dollars || (sum.tokens - before) * UNPRICED_WEIGHT;
  if (weight <= peak.weight) return;
  peak.row = row;
  peak.weight = weight;
}

function groupRuns(
  runs: Run[],
  grouping: UsageGrouping,
  { limit, order }: Pick<UsageQuery, "limit" | "order">,
): UsageRow[] {
  const groups = new Map<string, Group>();
  for (const { ids, sum, peak } of runs) {
    const group = groups.get(ids[grouping]) ?? { sum: new Sum(), peak };
    groups.set(ids[grouping], group);
    group.sum.add(sum);
    if (peak.weight > group.peak.weight) group.peak = peak;
  }
  const sorted =
    grouping === "day"
      ? [...groups].sort(([a], [b]) => (a < b ? -1 : 1))
      : [...groups]
          .sort(
            ([, a], [, b]) => (order === "tokens" ? 0 : b.sum.dollars - a.sum.dollars) || b.sum.tokens - a.sum.tokens,
          )
          .slice(0, limit);
  return sorted.map(([id, { sum, peak }]) => ({
    id,
    label: id,
    ...sum.toTotals(),
    peak: grouping === "session" && id && limit !== undefined ? findTurn(peak) : undefined,
  }));
}

function findTurn({ account: { key, transcriptId, tally }, row }: Place): TurnAddress {
  let start = 0;
  for (let passed = 0; passed < row; passed += COLUMNS) start = tally.entryIds.indexOf("\n", start) + 1;
  const end = tally.entryIds.indexOf("\n", start);
  return { key, transcriptId, entryId: tally.entryIds.slice(start, end < 0 ? undefined : end) };
}

/** What cache misses and compactions added. The tokens that were missed are summed as `input`. */
class Overhead {
  readonly #byCause = { idle: new Sum(), model: new Sum(), prompt: new Sum(), compaction: new Sum() };
  readonly #misses: (Place & { cause: MissCause; cost: number | undefined })[] = [];
  readonly #unrecorded = new Sum();
  #compactionCount = 0;

  add(account: Account, row: number, dollars: number | undefined, price: Price | undefined): void {
    const { rows } = account.tally;
    const kind = rows[row + column.KIND];
    if (kind === KINDS.summary) this.#byCause.compaction.addCost(dollars, !rows[row + column.RECORDED_COST]);
    else if (kind === KINDS.compaction) {
      this.#compactionCount++;
      if (rows[row + column.OUTPUT]) this.#unrecorded.addCost(dollars, true);
    } else {
      const cause = MISS_CAUSES[rows[row + column.CAUSE] as number] as MissCause;
      const tokens = rows[row + column.MISSED] as number;
      const cost = price && estimateMissCost(rows, row, price);
      this.#byCause[cause].addCost(cost, true);
      this.#byCause[cause].input += tokens;
      if (cause !== "compaction" && account.key)
        this.#misses.push({ account, row, cause, cost, weight: cost || tokens * UNPRICED_WEIGHT });
    }
  }

  summarise(missLimit: number): Pick<Summed, "misses" | "costliestMisses" | "compactions"> {
    const { idle, model, prompt, compaction } = this.#byCause;
    const all = new Sum();
    for (const sum of [idle, model, prompt]) all.add(sum);
    const total = (sum: Sum): MissTotals => ({ count: sum.calls, tokens: sum.input, ...sum.toCost() });
    const costliest = missLimit > 0 ? this.#misses.sort((a, b) => b.weight - a.weight).slice(0, missLimit) : [];
    return {
      misses: { ...total(all), byCause: { idle: total(idle), model: total(model), prompt: total(prompt) } },
      costliestMisses: costliest.map((miss) => {
        const read = (offset: number): number => miss.account.tally.rows[miss.row + offset] as number;
        const [time, idleMs, tokens] = [read(column.TIME), read(column.IDLE_MS), read(column.MISSED)];
        return { ...findTurn(miss), time, cause: miss.cause, idleMs, tokens, cost: miss.cost ?? null };
      }),
      compactions: {
        count: this.#compactionCount,
        ...compaction.toCost(),
        unrecorded: { count: this.#unrecorded.calls, ...this.#unrecorded.toCost() },
      },
    };
  }
}
