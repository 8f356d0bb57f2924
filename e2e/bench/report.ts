import { formatTable } from "../../gateway/cli/format.ts";

export interface Comparison {
  work: string;
  unit?: string;
  ours: number;
  /** The same work's figure for each rival. */
  others: Record<string, number>;
  /** How many times smaller ours must be than the best of them, or than the one named. */
  target?: number;
  against?: string;
}

/** Prints each figure as it comes, and remembers the targets missed. */
export class Report {
  readonly missed: string[] = [];

  heading(text: string): void {
    console.log(`\n## ${text}\n`);
  }

  compare({ work, unit = "ms", ours, others, target, against }: Comparison): void {
    const ratioTo = (theirs: number): string => `${(theirs / ours).toFixed(2)}×`;
    const figures = Object.entries(others).map(
      ([name, theirs]) => `${name} ${round(theirs)} ${unit} (${ratioTo(theirs)})`,
    );
    const rival = against ? Number(others[against]) : Math.min(...Object.values(others));
    const goal = `${target?.toPrecision(2)}× ${against ?? "the best"}`;
    const verdict =
      target === undefined || figures.length === 0 ? "" : this.verdict(work, goal, rival / ours >= target);
    console.log(`${work}: ${[`Tidemark ${round(ours)} ${unit}`, ...figures].join("; ")}${verdict}`);
  }

  limit(work: string, ours: number, most: number, unit = "ms"): void {
    console.log(`${work}: ${round(ours)} ${unit}${this.verdict(work, `at most ${round(most)} ${unit}`, ours <= most)}`);
  }

  table(rows: string[][]): void {
    console.log(formatTable(rows));
  }

  verdict(work: string, goal: string, holds: boolean): string {
    if (!holds) this.missed.push(work);
    return `. Target ${goal}: ${holds ? "holds" : "MISSED"}`;
  }
}

export function round(value: number): string {
  return value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 1 : 0 });
}
