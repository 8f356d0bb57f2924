/** A whole number. The first `toLocaleString` loads locale data, which would hold up every start. */
export function formatNumber(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
}
