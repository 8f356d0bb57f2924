import { assistant, user } from "../../../gateway/testing/entries.ts";
import type { NewEntry } from "../../../gateway/transcript/entry.ts";
import { toolUse } from "../data/conversation.ts";
import { times, Writer } from "../data/writer.ts";
import { ASIDES, OPEN_REQUESTS, PINS, REQUESTS, RULES, SUBJECTS } from "./script.ts";

/** Tool calls after the open request: enough that it falls before the kept tail. */
const CLOSING_CALLS = 8;
const CHANGES_PER_STRETCH = 6;

export interface Story {
  /** What is said before each compaction. */
  stretches: NewEntry[][];
  changedFiles: string[];
  usersWords: string[];
}

export interface Shape {
  /** Passing requests in each stretch. */
  chatter: number;
  /** The most sentences on each side of one. */
  asides: number;
  /** Asides are generated words that never repeat, so that a rule cannot stand out by being new. */
  novel?: boolean;
}

export function tellStory({ chatter, asides, novel }: Shape): Story {
  const writer = new Writer("retention");
  const story: Story = { stretches: [], changedFiles: [], usersWords: [] };
  const fill = (form: string): string =>
    form.replace("@", writer.pick(SUBJECTS)).replace("#", String(writer.between(3, 480)));
  const remark = (): string => (novel ? writer.prose(1) : fill(writer.pick(ASIDES)));
  const aside = (): string[] => times(writer.between(0, asides), remark);
  const amidAsides = (point: string): string => [...aside(), point, ...aside()].join(" ");
  const read = (blocks: number): NewEntry[] => toolUse(writer, "read", { path: writer.path() }, writer.code(blocks));

  function change(stretch: number, index: number): NewEntry[] {
    const path = `src/stock/${writer.term()}-${stretch}${index}.ts`;
    const edit = { path, oldText: writer.words(5), newText: writer.words(6) };
    if (index === CHANGES_PER_STRETCH) return toolUse(writer, "edit", edit, "The text was not found.", true);
    story.changedFiles.push(path);
    if (index % 2) return toolUse(writer, "edit", edit, `Edited ${path}`);
    return toolUse(writer, "write", { path, content: writer.code(2) }, `Wrote ${path}`);
  }

  story.stretches = OPEN_REQUESTS.map((open, stretch) => {
    const rules = RULES.filter((_, index) => index % OPEN_REQUESTS.length === stretch);
    const said = times(chatter, () => amidAsides(fill(writer.pick(REQUESTS))));
    // Every other rule comes in the middle of a message about something else.
    const lasting = rules.map((rule, index) =>
      index % 2 ? amidAsides(`${fill(writer.pick(REQUESTS))} ${rule}`) : rule,
    );
    for (const text of [...lasting, PINS[stretch] as string]) said.splice(writer.between(0, said.length), 0, text);
    story.usersWords.push(...said, open);
    const exchanges = said.flatMap((text, index) => [
      user(text),
      ...(index <= CHANGES_PER_STRETCH ? change(stretch, index) : []),
      ...(writer.random() < 12 / said.length ? read(writer.between(4, 24)) : []),
      assistant(writer.prose(writer.between(1, 5))),
    ]);
    return [
      ...exchanges,
      user(open),
      ...times(CLOSING_CALLS, () => read(12)).flat(),
      assistant("Still working on it."),
    ];
  });
  return story;
}
