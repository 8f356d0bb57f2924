import bytes from "bytes";
import ms from "ms";
import { z } from "zod";

/** The forms that settings take. Each error message completes "expected …". */

export const text = z.string("text");
export const flag = z.boolean("true or false");

export function wholeNumber(min = 0, max = Number.MAX_SAFE_INTEGER): z.ZodInt {
  const expected = `a whole number ${max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`}`;
  return z.int(expected).min(min, expected).max(max, expected);
}

export const ratio = z.number("a number from 0 to 1").min(0, "a number from 0 to 1").max(1, "a number from 0 to 1");

export function list<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  return z.array(item, "a list");
}

export function named<Item extends z.ZodType>(item: Item): z.ZodRecord<z.ZodString, Item> {
  return z.record(z.string(), item, "an object");
}

export function group<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> {
  return z.object(shape, "an object");
}

export function oneOf<const Choices extends readonly string[]>(...choices: Choices): z.ZodType<Choices[number]> {
  return converted(`one of ${choices.join(", ")}`, (value) =>
    choices.find((choice) => typeof value === "string" && choice === value.trim().toLowerCase()),
  );
}

/** In milliseconds. A bare number counts in `unit`. */
export function duration(unit: "ms" | "m" | "h" | "d"): z.ZodType<number> {
  return converted('a duration such as "30d", "12h" or "5m"', (value) => readDuration(value, unit));
}

/** As `duration`, or false for never. */
export function retention(unit: "h" | "d"): z.ZodType<number | false> {
  return converted('a duration such as "30d", or false', (value) =>
    value === false ? false : readDuration(value, unit),
  );
}

/** In bytes. */
export const size = converted('a size such as "20mb", or a number of bytes', readSize);

/** As `size`, with 0 for no limit, which may be written as false. */
export const sizeLimit = converted('a size such as "20mb", a number of bytes, or false', (value) =>
  value === false ? 0 : readSize(value),
);

function readSize(value: unknown): number | undefined {
  const [, amount, prefix] = (isScalar(value) && /^(\d+(?:\.\d+)?) *([kmgt]?)b?$/i.exec(String(value).trim())) || [];
  return amount === undefined ? undefined : (bytes.parse(prefix ? `${amount}${prefix}b` : amount) ?? undefined);
}

function readDuration(value: unknown, unit: string): number | undefined {
  if (!isScalar(value)) return undefined;
  const written = String(value).trim();
  const parts = (/^[\d.]+$/.test(written) ? written + unit : written).split(/(?<=[a-z]) *(?=\d)/i);
  const total = parts.reduce((sum, part) => sum + (part ? ms(part as ms.StringValue) : Number.NaN), 0);
  return total >= 0 ? total : undefined;
}

function isScalar(value: unknown): value is string | number {
  return typeof value === "string" || typeof value === "number";
}

function converted<Value>(expected: string, convert: (value: unknown) => Value | undefined): z.ZodType<Value> {
  return z.unknown().transform((value, context) => {
    const result = convert(value);
    if (result !== undefined) return result;
    context.addIssue({ code: "custom", message: expected });
    return z.NEVER;
  });
}
