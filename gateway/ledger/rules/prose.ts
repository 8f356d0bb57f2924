import { type Sentence, splitSentences } from "./sentences.ts";

const FENCE = /^\s*(?:```|~~~|""")/;
const QUOTED_LINE = /^\s*>/;
/** Everything after one of these is someone else's mail. */
const FORWARDED = /^\s*(?:-{2,} ?(?:forwarded|original) message|begin forwarded message|on .{6,120} wrote:\s*$)/i;
const LOG_LINE =
  /^\s*(?:\[?\d{4}-\d\d-\d\d[T ]\d\d:|\[?\d\d:\d\d:\d\d|\[?(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|TRACE)\b|\w*(?:Error|Exception|error|warning|fatal)(?: \w+|\[\w+\])?:|npm (?:ERR|WARN|error|warn)|at (?:async )?\S+ \(|\{"|➜ |[\w./-]+[:(]\d+[:,]\d+|\w+:[\w/]+:\d+|\$ |@@ |[│┃|])/;
const CODE_LINE =
  /^\s*(?:\/\/|\/\*|\* @|<\/?\w+[ >]|[})\]]|"[\w-]+": )|(?:[{}]|\);|\]\)?[,;])\s*$|^\s*[\w. ]{1,60} = \S.*;\s*$/;
/** A quotation this long is someone's speech, not a name or a wording to use. */
const LONG_QUOTATION = /"[^"\n]{60,2000}"|“[^“”]{60,2000}”|«[^«»]{60,2000}»|„[^„“]{60,2000}“|「[^「」]{25,2000}」/g;

export interface ProseSentence extends Sentence {
  /** The text without the long quotations in it. */
  ownWords: string;
}

/** The sentences that the writer says, as opposed to code, logs and other people's words that they pasted. */
export function findProse(message: string): ProseSentence[] {
  const typed = blankPastedLines(message);
  // Quotation marks around a whole message attribute it to nobody else.
  const isWrapped = /^["“]/.test(message.trimStart()) && /["”]$/.test(message.trimEnd().slice(-1));
  const unquoted = isWrapped ? typed : typed.replace(LONG_QUOTATION, (quotation) => blank(quotation));
  return splitSentences(typed)
    .map((sentence) => ({
      ...sentence,
      ownWords: unquoted.slice(sentence.start, sentence.start + sentence.text.length).trim(),
    }))
    .filter(({ ownWords }) => /\p{L}/u.test(ownWords));
}

function blankPastedLines(message: string): string {
  let fenced = false;
  let forwarded = false;
  let openBraces = 0;
  return message
    .split("\n")
    .map((line) => {
      const head = line.slice(0, 200).trim();
      forwarded ||= FORWARDED.test(head);
      const fence = FENCE.exec(head)?.[0];
      if (fence && !line.trimStart().includes(fence, fence.length)) fenced = !fenced;
      // A terminal wraps a long error, and the JSON in it, over several lines.
      const isLog = LOG_LINE.test(head) || (openBraces > 0 && /^\s+\S/.test(line));
      openBraces = isLog ? Math.max(0, openBraces + line.split("{").length - line.split("}").length) : 0;
      const pasted = fenced || forwarded || fence || isLog || QUOTED_LINE.test(head);
      return pasted || (line.length <= 200 && CODE_LINE.test(head)) ? blank(line) : line;
    })
    .join("\n");
}

/** Keeps every offset as it was. */
function blank(text: string): string {
  return " ".repeat(text.length);
}
