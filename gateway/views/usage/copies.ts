import { COLUMNS, IDENTITY, OUTPUT, type Tally, TIME } from "./calls.ts";

/**
 * For each tally, which of its rows repeat a call that is counted elsewhere, as those of a fork or a successor do.
 * A call belongs to the transcript that began first, unless that one saw only the start of the reply.
 */
export function findCopies(tallies: readonly Tally[]): Uint8Array[] {
  const copies = tallies.map(({ rows }) => new Uint8Array(rows.length / COLUMNS));
  const endOf = ({ rows }: Tally): number => rows[rows.length - COLUMNS + TIME] ?? 0;
  const oldestFirst = [...tallies.entries()].sort(
    ([, a], [, b]) => (a.startedAt ?? 0) - (b.startedAt ?? 0) || endOf(a) - endOf(b),
  );
  // A Map of this many large numbers would take most of a command's time.
  const size = 2 ** Math.ceil(Math.log2(2 * copies.reduce((sum, { length }) => sum + length, 1)));
  const [identities, owners, ownerRows] = [new Float64Array(size), new Int32Array(size), new Int32Array(size)];
  for (const [number, { rows }] of oldestFirst) {
    for (let row = 0; row < rows.length; row += COLUMNS) {
      const identity = rows[row + IDENTITY] as number;
      let slot = identity & (size - 1);
      while (identities[slot] !== 0 && identities[slot] !== identity) slot = (slot + 1) & (size - 1);
      if (identities[slot] === identity) {
        const [owner, ownerRow] = [owners[slot] as number, ownerRows[slot] as number];
        const isFuller = (rows[row + OUTPUT] as number) > (tallies[owner]?.rows[ownerRow + OUTPUT] as number);
        (copies[isFuller ? owner : number] as Uint8Array)[(isFuller ? ownerRow : row) / COLUMNS] = 1;
        if (!isFuller) continue;
      }
      identities[slot] = identity;
      owners[slot] = number;
      ownerRows[slot] = row;
    }
  }
  return copies;
}
