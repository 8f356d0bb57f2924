/** Named one by one, since "/tmp is full" is a person's words. So is "/help me write a letter". */
const BARE_COMMANDS = new Set("status help commands whoami stop restart".split(" "));
const COMMANDS = new Set(
  `compact new reset context model models think thinking verbose reasoning elevated fast usage queue send activation
  subagents approve allowlist config debug exec tools tts`.split(/\s+/),
);
const SLASH_WORD = /^\/([A-Za-z]+)(@\w+)?(?=[\s:]|$)/;

/** Settings for one turn, which the message itself follows. */
const SETTINGS = "think thinking t verbose v reasoning elevated fast trace model queue".split(" ");
const VALUE = /^(?::\s*|\s+)\S+\s+(?=\S)/;
const BEFORE_WORDS = /^\s+(?=\S+\s+\S)/;
/** What each takes away from the text after it. */
const DIRECTIVES = new Map(SETTINGS.map((name) => [name, VALUE])).set("new", BEFORE_WORDS).set("reset", BEFORE_WORDS);
const MAX_DIRECTIVES = 10;

function parseSlashWord(text: string): { name: string; bot?: string; rest: string } {
  const match = SLASH_WORD.exec(text);
  return { name: match?.[1]?.toLowerCase() ?? "", bot: match?.[2], rest: text.slice(match?.[0].length) };
}

export function isCommand(text: string): boolean {
  const { name, rest } = parseSlashWord(text);
  return COMMANDS.has(name) || (BARE_COMMANDS.has(name) && rest === "");
}

export function dropDirectives(text: string, most = MAX_DIRECTIVES): string {
  const { name, bot, rest } = parseSlashWord(text);
  const taken = bot || most === 0 ? undefined : DIRECTIVES.get(name)?.exec(rest);
  return taken ? dropDirectives(rest.slice(taken[0].length), most - 1) : text;
}
