/** So few texts, or texts with so long a common start, are simply compared. */
const FEW = 4;
const MAX_DEPTH = 200;

/** Texts that start alike. They are parted by their next character only when a search comes this way. */
interface Branch {
  texts: string[];
  next?: Map<number, Branch>;
}

/** Tells which of many texts occur in another, in a time that follows that one's length and not their number. */
export class TextFinder {
  readonly #root: Branch;

  constructor(texts: Iterable<string>) {
    this.#root = { texts: [...new Set(texts)] };
  }

  foundIn(whole: string): Set<string> {
    const found = new Set<string>();
    for (let start = 0; start <= whole.length; start++) {
      let branch: Branch | undefined = this.#root;
      for (let depth = 0; branch; depth++) {
        if (branch.texts.length > FEW && depth < MAX_DEPTH) split(branch, depth);
        for (const text of branch.texts) {
          if (
            text.length > MAX_DEPTH
              ? !found.has(text) && isLongTextAt(whole, start, text)
              : whole.startsWith(text, start)
          )
            found.add(text);
        }
        branch = branch.next?.get(whole.charCodeAt(start + depth));
      }
    }
    return found;
  }
}

/** In repetitive text a long one nearly matches at every repeat, and `===` compares far faster than `startsWith`. */
function isLongTextAt(whole: string, start: number, text: string): boolean {
  return whole[start] === text[0] && whole.slice(start, start + text.length) === text;
}

/** Leaves the branch only the text that ends there. */
function split(branch: Branch, depth: number): void {
  const { texts } = branch;
  branch.texts = texts.filter(({ length }) => length === depth);
  branch.next = new Map();
  for (const text of texts) {
    if (text.length === depth) continue;
    const child = branch.next.get(text.charCodeAt(depth)) ?? { texts: [] };
    branch.next.set(text.charCodeAt(depth), child);
    child.texts.push(text);
  }
}
