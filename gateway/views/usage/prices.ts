import type { ModelView } from "../../contract/models.ts";
import { LOCAL_PROVIDERS } from "../../models/catalogue.ts";
import type { Models } from "../../models/types.ts";
import { CACHE_READ, CACHE_WRITE, INPUT, LONG_CACHE_WRITE, MISSED, OUTPUT, RECORDED_COST } from "./calls.ts";

type Rates = ModelView["cost"];

/** Dollars per million tokens. Some models charge more for the whole of a long prompt. */
export type Price = Rates & { tiers?: (Rates & { inputTokensAbove: number })[] };

const MILLION = 1_000_000;
/** Times the price of input. */
const LONG_WRITE_FACTOR = 2;

/** From config, else the catalogue. Zeros there mean "unknown", except on the user's own model server. */
export async function findPrice(models: Pick<Models, "describe">, ref: string): Promise<Price | undefined> {
  for (const name of new Set([ref, ref.replace(/-\d{4}-?\d\d-?\d\d$/, "")])) {
    const info = name.includes("/") ? await models.describe(name).catch(() => undefined) : undefined;
    if (!info) continue;
    const isOwnServer = info.local && LOCAL_PROVIDERS.has(info.provider) && !/[:-]cloud$/.test(info.id);
    if (isOwnServer || info.cost.input > 0 || info.cost.output > 0) return info.cost;
  }
  return undefined;
}

/** What the price list comes to for a row. */
export function estimateCost(rows: Float64Array, row: number, price: Price): number {
  const rates = findRates(rows, row, price);
  const read = (rows[row + CACHE_READ] as number) * (rates.cacheRead || rates.input);
  return (priceUncached(rows, row, rates) + read + (rows[row + OUTPUT] as number) * rates.output) / MILLION;
}

/** What a row's missed tokens cost beyond reading them from the cache. A recorded cost scales the list's prices. */
export function estimateMissCost(rows: Float64Array, row: number, price: Price): number {
  const rates = findRates(rows, row, price);
  const uncached = (rows[row + INPUT] as number) + (rows[row + CACHE_WRITE] as number);
  const extra = priceUncached(rows, row, rates) / (uncached || 1) - (rates.cacheRead || rates.input);
  const scale = (rows[row + RECORDED_COST] as number) / (estimateCost(rows, row, price) || 1) || 1;
  return (Math.max(0, extra) * (rows[row + MISSED] as number) * scale) / MILLION;
}

function priceUncached(rows: Float64Array, row: number, { input, cacheWrite }: Rates): number {
  const long = rows[row + LONG_CACHE_WRITE] as number;
  const short = (rows[row + CACHE_WRITE] as number) - long;
  return ((rows[row + INPUT] as number) + long * LONG_WRITE_FACTOR) * input + short * (cacheWrite || input);
}

function findRates(rows: Float64Array, row: number, price: Price): Rates {
  if (!price.tiers) return price;
  const prompt =
    (rows[row + INPUT] as number) + (rows[row + CACHE_READ] as number) + (rows[row + CACHE_WRITE] as number);
  let [rates, reached]: [Rates, number] = [price, -1];
  for (const tier of price.tiers) {
    if (prompt > tier.inputTokensAbove && tier.inputTokensAbove > reached)
      [rates, reached] = [tier, tier.inputTokensAbove];
  }
  return rates;
}
