import type { Cost, UsageTotals } from "../../contract/usage.ts";

/** A running total of calls. */
export class Sum {
  calls = 0;
  input = 0;
  output = 0;
  cacheRead = 0;
  cacheWrite = 0;
  dollars = 0;
  estimatedCalls = 0;
  unpricedCalls = 0;

  /** `dollars` is undefined where the price is unknown. */
  addCost(dollars: number | undefined, isEstimate: boolean): void {
    this.calls++;
    this.dollars += dollars ?? 0;
    if (dollars === undefined) this.unpricedCalls++;
    else if (isEstimate && dollars > 0) this.estimatedCalls++;
  }

  add(other: Sum): void {
    this.calls += other.calls;
    this.input += other.input;
    this.output += other.output;
    this.cacheRead += other.cacheRead;
    this.cacheWrite += other.cacheWrite;
    this.dollars += other.dollars;
    this.estimatedCalls += other.estimatedCalls;
    this.unpricedCalls += other.unpricedCalls;
  }

  get tokens(): number {
    return this.input + this.output + this.cacheRead + this.cacheWrite;
  }

  toCost(): Cost {
    const { calls, dollars, estimatedCalls, unpricedCalls } = this;
    // A free call beside one of unknown price must not make the two look free.
    const isUnknown = calls > 0 && unpricedCalls > 0 && dollars === 0;
    return { cost: isUnknown ? null : Number(dollars.toFixed(8)), estimated: estimatedCalls > 0, unpricedCalls };
  }

  toTotals(): UsageTotals {
    return {
      inputTokens: this.input,
      outputTokens: this.output,
      cacheReadTokens: this.cacheRead,
      cacheWriteTokens: this.cacheWrite,
      ...this.toCost(),
      calls: this.calls,
    };
  }
}
