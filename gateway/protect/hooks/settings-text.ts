import { type ArrayNode, type ObjectNode, parse, type ValueNode } from "@humanwhocodes/momoa";

type Container = ObjectNode | ArrayNode;
export type Path = readonly (string | number)[];

/**
 * JSON as a person saved it. It is changed by inserting and cutting text, where each cut is the exact reverse of an
 * insertion, so every other byte stays. The JSON editors that keep comments reformat the lines that they touch.
 */
export class SettingsText {
  readonly text: string;
  readonly #root: ValueNode;

  /** Throws, naming line and column, if it is not JSON with at most comments and trailing commas. */
  constructor(text: string) {
    this.text = text;
    this.#root = parse(text.replace(/^\ufeff/, " "), { mode: "jsonc", allowTrailingCommas: true }).body;
  }

  /** Such as "Object" or "Array". Undefined if nothing is there. */
  typeAt(path: Path): string | undefined {
    return this.#find(path)?.type;
  }

  countAt(path: Path): number {
    return childrenOf(this.#find(path)).length;
  }

  scalarAt(path: Path): unknown {
    const node = this.#find(path);
    return node && "value" in node ? node.value : undefined;
  }

  sourceAt(path: Path): string {
    const { start, end } = (this.#find(path) as ValueNode).loc;
    return this.text.slice(start.offset, end.offset);
  }

  /** Adds a last element to a list or, with a `name`, a last member to an object. */
  append(path: Path, value: unknown, name?: string): SettingsText {
    const container = this.#find(path) as Container;
    const last = childrenOf(container).at(-1);
    const at = last?.loc.end.offset ?? container.loc.start.offset + 1;
    const step = /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? "  ";
    const lineBreak = `${this.text.includes("\r\n") ? "\r\n" : "\n"}${step.repeat(path.length + 1)}`;
    const lines = `\n${name === undefined ? "" : `${JSON.stringify(name)}: `}${JSON.stringify(value, null, step)}`;
    return this.#splice(at, at, (last ? "," : "") + lines.replaceAll("\n", lineBreak));
  }

  remove(path: Path): SettingsText {
    const container = this.#find(path.slice(0, -1)) as Container;
    const children = childrenOf(container);
    const at = children.findIndex(({ value }) => value === this.#find(path));
    const [before, own] = [children[at - 1], children[at] as Child];
    const from = before?.loc.end.offset ?? container.loc.start.offset + 1;
    // A comment that has been written next to our entry is the user's.
    const gap = this.text.slice(from, own.loc.start.offset);
    const kept = (before ? gap.replace(FIRST_COMMA, "$1") : gap).replace(/^\s*$/, "");
    const rest = this.text.slice(own.loc.end.offset);
    const comma = before ? undefined : FIRST_COMMA.exec(rest);
    const end = own.loc.end.offset + (comma?.[0].length ?? 0);
    return this.#splice(from, end, kept + (comma?.[1] ?? ""));
  }

  #splice(from: number, to: number, inserted: string): SettingsText {
    return new SettingsText(this.text.slice(0, from) + inserted + this.text.slice(to));
  }

  #find(path: Path): ValueNode | undefined {
    let node: ValueNode | undefined = this.#root;
    for (const step of path) {
      // Of a name that occurs twice, the programs take the last.
      if (node?.type === "Object")
        node = node.members.findLast(({ name }) => "value" in name && name.value === step)?.value;
      else node = node?.type === "Array" && typeof step === "number" ? node.elements[step]?.value : undefined;
    }
    return node;
  }
}

/** With the white space and comments before it. */
const FIRST_COMMA = /^((?:\s|\/\/[^\n]*\n|\/\*(?:(?!\*\/).)*\*\/)*),/s;

type Child = ObjectNode["members"][number] | ArrayNode["elements"][number];

function childrenOf(node: ValueNode | undefined): Child[] {
  if (node?.type === "Object") return node.members;
  return node?.type === "Array" ? node.elements : [];
}
