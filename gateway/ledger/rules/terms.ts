import type { Cue } from "./cue-phrases.ts";
import { findCues } from "./cues.ts";
import { isUnspaced, splitWords } from "./words.ts";

const STEM_CHARS = 6;
/** These say how a rule is meant, not what it is about. */
const FRAMING: ReadonlySet<Cue> = new Set([
  "fromNow",
  "always",
  "never",
  "forbid",
  "must",
  "wish",
  "norm",
  "remember",
  "noLonger",
  "retract",
  "earlier",
  "change",
  "pointsBack",
]);
const FUNCTION_WORDS = `additionally another first firstly second secondly finally lastly next similarly specifically important ensure a about after again all also am an and any anything are as at back be because been before being both but by can cant could
  did do does doing each even every fine for from get go goes going got had has have he her here him his how i id if ill im in into is isnt it
  its ive just keep let lets like make may me mind more much my need new no not now of off oh ok okay on one only or our out over please really
  said say she so some still sure take than that thats the their them then there these they thing things this those to too up us use using
  very want was way we well were what when whenever where which while who will with would yes you youll your youre
  ada aja akan aku atau bisa boleh buat dan dari deh dengan di dong dulu ga gak harus ini itu jadi juga kalau kami kamu ke kita lagi mau nggak pada pakai saja saya sekarang semua setiap soal sudah tapi tidak tolong udah untuk ya yang
  al como con cuando de del el en es esa ese esta este ha hay la las le lo los mas mi mis muy para pero por puedes que se si sobre son su te todo todos tu un una y ya yo
  ab aber alle auch auf aus bei bin bitte da das dass dem den der die doch du ein eine einen er fur habe hat ich ist jetzt kannst mal mehr mein meine mich mir mit nach nicht noch nur sie sind uber und vom von vor wenn wieder wir wird zu zum
  ai au aux avec c ce ces cette d dans des du elle est et fais il j je l les m ma mes moi mon n ne ou par pas peux plus pour qu qui s suis sur t tous tout une
  的 了 我 你 他 她 们 是 在 不 都 也 就 要 有 和 把 给 这 那 个 吧 吗 呢 啊 一 以 可 用 说 请 还 再 没 很 会 到 得 好 私`;
const HIRAGANA = /^[\u3041-\u309f]/;

let functionWords: Set<string> | undefined;

/** What a sentence is about: word stems, or characters and their pairs in scripts without spaces. */
export function extractTerms(text: string): string[] {
  functionWords ??= new Set(FUNCTION_WORDS.split(/\s+/).concat("?", ",", ":"));
  const typed = splitWords(text);
  const words = [...typed];
  for (const { cue, from, to } of findCues(typed)) if (FRAMING.has(cue)) words.fill("", from, to);
  const terms = new Set<string>();
  let previous = "";
  for (const [at, word] of words.entries()) {
    // In "start signing them" the first word only says when.
    if (word === "start" && typed[at + 1]?.endsWith("ing")) continue;
    const isContent = word !== "" && !functionWords.has(word) && !HIRAGANA.test(word);
    const unspaced = isContent && isUnspaced(word);
    if (unspaced && previous) terms.add(previous + word);
    if (isContent) terms.add(unspaced ? word : stem(word));
    previous = unspaced ? word : "";
  }
  return [...terms];
}

function stem(word: string): string {
  return word.replace(/(?<=\D{3})(?:ing|nya|ed|en|es|[aeo]s?|(?<!s)s)$/, "").slice(0, STEM_CHARS);
}
