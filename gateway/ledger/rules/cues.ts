import { CUE_PHRASES, type Cue } from "./cue-phrases.ts";
import { splitWords } from "./words.ts";

interface PhraseNode {
  cues: Cue[];
  next?: Map<string, PhraseNode>;
}

export interface CueMatch {
  cue: Cue;
  /** The range of words that it covers. */
  from: number;
  to: number;
}

let phraseTree: PhraseNode | undefined;

export function findCues(words: string[]): CueMatch[] {
  phraseTree ??= buildPhraseTree();
  const matches: CueMatch[] = [];
  for (let from = 0; from < words.length; from++) {
    let node: PhraseNode | undefined = phraseTree;
    for (let to = from + 1; node && to <= words.length; to++) {
      node = node.next?.get(words[to - 1] ?? "");
      if (node) for (const cue of node.cues) matches.push({ cue, from, to });
    }
  }
  return matches;
}

function buildPhraseTree(): PhraseNode {
  const root: PhraseNode = { cues: [] };
  for (const cue of Object.keys(CUE_PHRASES) as Cue[]) {
    let node = root;
    for (const word of splitWords(`${CUE_PHRASES[cue].replaceAll("\n", ",")},`)) {
      if (word === ",") {
        if (!node.cues.includes(cue)) node.cues.push(cue);
        node = root;
        continue;
      }
      node.next ??= new Map();
      const child = node.next.get(word) ?? { cues: [] };
      node.next.set(word, child);
      node = child;
    }
  }
  return root;
}
