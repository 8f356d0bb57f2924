/** How a kind of value is shown in a field, and read back from what was typed. The gateway checks the result. */
export interface FieldFormat {
  show(value: unknown): string;
  read(text: string): unknown;
  /** What overrides a value of openclaw.json with nothing, where there is such a value. */
  empty?: unknown;
}

const TIME_UNITS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const SIZE_UNITS = { gb: 1024 ** 3, mb: 1024 ** 2, kb: 1024, b: 1 };

/** In the largest unit that loses nothing. */
function inUnits(value: unknown, units: Record<string, number>): string {
  const amount = Number(value);
  const [unit, size] = Object.entries(units).find(([, each]) => amount % each === 0) ?? [];
  return amount && size ? `${amount / size}${unit}` : String(amount);
}

/** Takes "20,000", "20 000" and "20k". Anything else stays text, for the gateway to refuse. */
function readNumber(text: string): unknown {
  const [, digits, thousands] = /^(\d*\.?\d+) ?(k?)$/i.exec(text.replace(/(?<=\d)[, _](?=\d{3}\b)/g, "")) ?? [];
  return digits ? Number(`${digits}${thousands ? "e3" : ""}`) : text;
}

const text: FieldFormat = { show: String, read: String, empty: "" };

export const FIELD_FORMATS = {
  text,
  paragraph: text,
  secret: { ...text, show: () => "" },
  number: { show: String, read: readNumber },
  duration: { show: (value) => inUnits(value, TIME_UNITS), read: String },
  retention: {
    show: (value) => (value === false ? "never" : inUnits(value, TIME_UNITS)),
    read: (typed) => (/^(never|false)$/i.test(typed) ? false : typed),
  },
  size: { show: (value) => inUnits(value, SIZE_UNITS), read: String, empty: 0 },
  list: {
    show: (value) => (value as string[]).join("\n"),
    read: (typed) => typed.split("\n").flatMap((line) => line.trim() || []),
    empty: [],
  },
} satisfies Record<string, FieldFormat>;
