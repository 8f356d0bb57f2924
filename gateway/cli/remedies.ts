import type { Remedy } from "../contract/remedies.ts";

/** A line to print under an error. Undefined where the error's own words say all that a terminal can. */
export function describeRemedy(remedy: Remedy): string | undefined {
  switch (remedy.kind) {
    case "set-key":
      return `To store a key: tidemark keys set ${quote(remedy.name)}`;
    case "edit-server":
      return `To change the address: set models.providers.${remedy.provider}.baseUrl in tidemark.json`;
    case "choose-model":
      return 'To choose a model: tidemark send KEY "/model PROVIDER/ID", or set agents.defaults.model in tidemark.json';
    case "open-link":
      return `${remedy.title}: ${remedy.url}`;
    case "compact":
      return "To compact: tidemark compact KEY";
    case "start-afresh":
      return "To start afresh: tidemark sessions reset KEY";
    case "unarchive":
      return `To unarchive it: tidemark sessions unarchive ${quote(remedy.key)}`;
    case "continue-copy":
      return "To work on a copy: tidemark sources continue KEY";
    case "free-space":
      return "To see what takes the space: tidemark storage";
    case "list":
      return `To list them: tidemark ${remedy.of}`;
    case "report":
      return "This was not expected. For details to put in a report: tidemark logs";
    case "model-settings":
    case "show-file":
    case "stop":
      return undefined;
  }
}

/** A key can hold a stranger's text, and this line is meant to be pasted into a shell. */
export function quote(word: string): string {
  return /^[\w:.@/+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
