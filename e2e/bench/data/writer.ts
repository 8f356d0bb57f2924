import { createHash } from "node:crypto";

const COMMON = `the of and to a in is that it for on with as this be are we you not at from or by have will can if but
  when then file test change should after before because each only first last error value request order report build
  check result server query index cache window payment invoice customer retry timeout release branch`.split(/\s+/);
const SYLLABLES = "ba con de fi gra hu in jo ker lo man ne or pre qua ri sto tion un ver wil xe yo zen al ment".split(
  " ",
);
const CJK = `我们 需要 检查 订单 数据 报告 修改 测试 结果 服务器 今天 已经 完成 问题 因为 所以 可以 用户 请求 缓存 配置
  これは 設定を 確認して ください 明日の 会議で 変更が 必要です 結果は 問題ありません 注文の 処理を 確認しました`.split(
  /\s+/,
);
const RARE_WORDS = 30_000;
const STOCK = 20_000;

/** Seeded text: words on a long-tailed distribution, as prose, code, logs and CJK. */
export class Writer {
  #state: number;
  readonly #rare: string[];
  readonly #stock = new Map<string, string[]>();

  constructor(seed: string) {
    this.#state = createHash("sha256").update(seed).digest().readUInt32LE() || 1;
    this.#rare = times(RARE_WORDS, () => times(this.between(2, 4), () => this.pick(SYLLABLES)).join(""));
  }

  /** From 0 up to 1, by xorshift. */
  random(): number {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return (this.#state >>> 0) / 2 ** 32;
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.random() * (most - least + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)] as Item;
  }

  hex(digits: number): string {
    return times(digits, () => this.between(0, 15).toString(16)).join("");
  }

  uuid(): string {
    return `${this.hex(8)}-${this.hex(4)}-4${this.hex(3)}-a${this.hex(3)}-${this.hex(12)}`;
  }

  term(): string {
    return this.#rare[Math.floor(RARE_WORDS ** this.random()) - 1] as string;
  }

  words(count: number): string {
    return times(count, () => (this.random() < 0.7 ? this.pick(COMMON) : this.term())).join(" ");
  }

  path(): string {
    return `src/${this.pick(COMMON.slice(-16))}/${this.term()}.ts`;
  }

  prose(sentences: number): string {
    const sentence = (): string => `${this.words(this.between(6, 22)).replace(/^./, (first) => first.toUpperCase())}.`;
    return this.#draw("prose", sentences, sentence).join(" ");
  }

  cjk(sentences: number): string {
    return this.#draw("cjk", sentences, () => `${times(this.between(5, 14), () => this.pick(CJK)).join("")}。`).join(
      "",
    );
  }

  code(blocks: number): string {
    const block = (): string => {
      const [name, input, value] = times(3, () => this.term());
      return `export function ${name}(${input}: string): number {\n  const ${value} = lookUp(${input}, "${this.words(3)}");\n  if (!${value}) throw new Error("${this.words(5)}");\n  return ${value}.length * ${this.between(2, 999)};\n}\n`;
    };
    return this.#draw("code", blocks, block).join("\n");
  }

  log(lines: number): string {
    const line = (): string =>
      `[${this.pick(["info", "info", "warn", "debug"])}] ${this.path()}:${this.between(1, 400)} ${this.words(6)} (${this.between(1, 900)} ms)`;
    return this.#draw("log", lines, line).join("\n");
  }

  /** Pieces are reused once there are plenty, so that a gigabyte takes seconds to write. */
  #draw(kind: string, count: number, make: () => string): string[] {
    const stock = this.#stock.get(kind) ?? [];
    this.#stock.set(kind, stock);
    return times(count, () => (stock.length < STOCK ? (stock[stock.push(make()) - 1] as string) : this.pick(stock)));
  }
}

export function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}
