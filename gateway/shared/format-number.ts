let grouped: Intl.NumberFormat | undefined;

/** A whole number, as "12,345". */
export function formatNumber(value: number): string {
  // Made on first use, since it loads locale data.
  grouped ??= new Intl.NumberFormat("en-US", { signDisplay: "negative" });
  return grouped.format(Math.round(value));
}

/** "1 entry", "2,048 entries". */
export function formatCount(count: number, singular: string, plural = `${singular}s`): string {
  return `${formatNumber(count)} ${count === 1 ? singular : plural}`;
}
