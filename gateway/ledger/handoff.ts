/** Ends the prompt that starts another program from a brief. It ties the new session to the brief's rules. */
export function writeHandoffRemark(id: string): string {
  return `is handoff ${id} from my earlier session. Follow my rules in it, and tell me where things stand.`;
}

/** Only if the prompt is the whole message: one that is quoted in a longer text hands nothing over. */
export function findHandoffId(typed: string): string | undefined {
  if (!/^(?:The file|This file|First read all of the file) .*$/.test(typed)) return undefined;
  const [, id] = /is handoff ([0-9a-f]{12}) /.exec(typed) ?? [];
  return id && typed.endsWith(writeHandoffRemark(id)) ? id : undefined;
}
