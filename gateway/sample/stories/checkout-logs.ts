import { clock, lines, seededDice } from "../records.ts";

const ROUTES = ["GET /cart", "GET /products", "GET /search", "POST /cart/items", "POST /checkout", "GET /orders"];
const SKU_KINDS = ["MUG", "TEE", "BAG", "CAP", "PEN", "ART"];

/** In the story, checkouts stall for the first 40 seconds of every quarter of an hour. */
function isStalled(second: number): boolean {
  return second % 900 < 40;
}

export function accessLog(hour: number, count: number, healthy = false): string {
  const dice = seededDice(hour + count);
  return lines(count, (index) => {
    const second = hour * 3600 + index * 5 + dice.between(0, 4);
    const route = dice.pick(ROUTES);
    const outcome =
      !healthy && isStalled(second) && route === "POST /checkout" ? "504 30000" : `200 ${dice.between(18, 240)}`;
    return `${clock(second)} web-${dice.between(1, 4)} ${route} ${outcome}ms req=${dice.hex(8)}`;
  });
}

export function hostMetrics(hour: number, count: number): string {
  const dice = seededDice(hour);
  const rows = lines(count, (index) => {
    const second = hour * 3600 + index * 10;
    const waiting = isStalled(second) ? dice.between(11, 37) : 0;
    const busy = waiting ? 20 : dice.between(2, 9);
    return [clock(second), dice.between(17, 34), dice.between(58, 63), busy, waiting, dice.between(2, 14)].join(",");
  });
  return `time,cpu_percent,memory_percent,pool_busy,pool_waiting,gc_pause_ms\n${rows}`;
}

export function providerLog(hour: number, count: number): string {
  const dice = seededDice(hour + 100);
  return lines(count, (index) => {
    const call = dice.pick(["authorize", "authorize", "capture", "tokenize"]);
    const outcome = dice.between(1, 30) === 1 ? "declined" : "ok";
    return `${clock(hour * 3600 + 45 + index * 9)} payments.${call} ${outcome} ${dice.between(140, 420)}ms order=${48_200 + index}`;
  });
}

export function lockLog(hour: number, count: number): string {
  const dice = seededDice(hour + 200);
  return lines(count, (index) => {
    const quarter = Math.floor(index / 30);
    const time = clock(hour * 3600 + quarter * 900 + 1 + (index % 30));
    const row = `(${dice.between(10, 4200)},${dice.between(1, 60)})`;
    return `${time} [${dice.between(31_000, 31_400)}] app=shop still waiting for ShareLock on transaction ${7_731_004 + quarter * 5113} while updating tuple ${row} in relation "stock"; held by app=stock-sync`;
  });
}

export function syncLog(hour: number, count: number): string {
  const dice = seededDice(hour + 300);
  const rows = lines(count, (index) => {
    const sku = `${dice.pick(SKU_KINDS)}-${dice.between(1000, 9999)}`;
    const outcome = dice.between(1, 40) === 1 ? `${dice.between(20, 90)} -> ${dice.between(0, 19)}` : "unchanged";
    return `${clock(hour * 3600 + (index * 39) / count)} warehouse lookup ${sku} ${dice.between(40, 120)}ms ${outcome}`;
  });
  return `${clock(hour * 3600)} BEGIN\n${rows}\n${clock(hour * 3600 + 39)} COMMIT`;
}

export function loadTestLog(seed: number, count: number): string {
  const dice = seededDice(seed);
  return lines(count, (index) => {
    const sync = index % 60 < 40 ? "running" : "idle";
    return `t=${index}s checkouts=${dice.between(46, 54)} p50=${dice.between(88, 112)}ms p99=${dice.between(210, 340)}ms errors=0 sync=${sync}`;
  });
}

/** What the support desk exported: every failure falls in a stall. */
export function failedOrders(count: number): string {
  const dice = seededDice(400);
  const rows = lines(count, (index) => {
    const time = clock(9 * 3600 + Math.floor((index * 32) / count) * 900 + dice.between(0, 9));
    const outcome = dice.pick(["tried again", "tried again", "tried again", "left", "wrote to us"]);
    return `cart-${dice.hex(6)}\t${time}\t${dice.between(12, 180)}.${dice.between(10, 99)}\t${outcome}`;
  });
  return `cart number\ttime (UTC)\ttotal\tthen\n${rows}`;
}

export function stockFixture(count: number): string {
  const dice = seededDice(500);
  const rows = lines(
    count,
    (index) => `  { sku: "${dice.pick(SKU_KINDS)}-${1000 + index}", level: ${dice.between(0, 90)} },`,
  );
  return `export const stock = [\n${rows}\n];\n`;
}
