import { get_encoding } from "tiktoken";
import { serveCalls } from "../host/worker.ts";

/** tiktoken's time is quadratic in an unbroken run of letters, so it is given slices. */
const SLICE_CHARS = 1024;

const encoding = get_encoding("o200k_base");

function count(text: string): number {
  let tokens = 0;
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + SLICE_CHARS;
    // A word takes its leading space along, so a cut before a space changes no count.
    if (end < text.length) end = start + (text.slice(start + 1, end).lastIndexOf(" ") + 1 || SLICE_CHARS);
    tokens += encoding.encode_ordinary(text.slice(start, end)).length;
  }
  return tokens;
}

const api = { count: (texts: string[]): number[] => texts.map(count) };
export type CountApi = typeof api;

serveCalls(api);
