/** `customType`s of the entries that only we read. */
export const OUR_PREFIX = "tidemark:";
export const PIN = "tidemark:pin";
export const RETIRE = "tidemark:retire";
export const ATTEMPT = "tidemark:compaction-attempt";
export const FLUSH = "tidemark:memory-flush";
/** The rules that crossed a reset. */
export const CARRIED = "tidemark:carried";
