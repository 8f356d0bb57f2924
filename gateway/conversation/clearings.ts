import type { Clearing, Entry } from "./entry.ts";
import { type Block, isThought, type Message, modelOfReply, passingNote } from "./message.ts";
import type { TreeNode } from "./tree.ts";

/** The entries as they are sent, once the clearings on a context's `line` have been made. Both are oldest first. */
export function applyClearings(entries: readonly Entry[], line: readonly TreeNode[]): readonly Entry[] {
  const all = line.flatMap((node, at) => node.facts?.clears?.map((clearing) => ({ clearing, at })) ?? []);
  if (all.length === 0) return entries;
  const lastModel = all.findLast(({ clearing }) => clearing.kind === "model");
  const clearings = all.filter((one) => one === lastModel || !["model", "repeatedCalls"].includes(one.clearing.kind));
  const places = new Map(line.map(({ id }, at) => [id, at]));
  const withoutRepeats = hasRepeatedCalls(line) ? dropRepeats() : undefined;
  return entries.map((entry) => {
    if (entry.type !== "message") return entry;
    const place = places.get(entry.id) ?? 0;
    let { message } = entry;
    for (const { clearing, at } of clearings) {
      const from = clearing.kind === "thinking" ? (places.get(clearing.fromId ?? "") ?? 0) : 0;
      if (from <= place && place < at) message = clear(message, clearing);
    }
    message = withoutRepeats?.(message) ?? message;
    return message === entry.message ? entry : { ...entry, message };
  });
}

export function hasRepeatedCalls(line: readonly TreeNode[]): boolean {
  return line.some(({ facts }) => facts?.clears?.some(({ kind }) => kind === "repeatedCalls"));
}

/** To be given each message of a context in turn. */
function dropRepeats(): (message: Message) => Message {
  const [calls, results] = [new Set<string>(), new Set<string>()];
  const isFirst = (seen: Set<string>, id: string): boolean => seen.size < seen.add(id).size;
  return (message) => {
    if (message.excluded) return message;
    if (message.role === "toolResult")
      return isFirst(results, message.toolCallId) ? message : { ...message, excluded: true };
    const blocks = message.blocks.filter((block) => block.type !== "toolCall" || isFirst(calls, block.id));
    if (blocks.length === message.blocks.length) return message;
    return blocks.length > 0 ? { ...message, blocks } : { ...message, excluded: true };
  };
}

function clear(message: Message, clearing: Clearing): Message {
  const excludedIf = (holds: boolean): Message => (holds ? { ...message, excluded: true } : message);
  switch (clearing.kind) {
    case "results": {
      const text = message.role === "toolResult" ? clearing.standIns.get(message.toolCallId) : undefined;
      return text === undefined ? message : { ...message, blocks: [{ type: "text", text }] };
    }
    case "images": {
      const named = (block: Block): Block => (block.type === "image" ? { type: "text", text: "[image]" } : block);
      return message.role === "user" ? { ...message, blocks: message.blocks.map(named) } : message;
    }
    case "refusedImages":
      if (message.entryId !== clearing.id) return message;
      return { ...message, blocks: message.blocks.filter(({ type }) => type !== "image") };
    case "entries": {
      const { entryId, time } = message;
      if (!clearing.standIn || !clearing.ids.has(entryId)) return excludedIf(clearing.ids.has(entryId));
      return { ...passingNote(clearing.standIn), entryId, time };
    }
    case "thinking":
      return excludedIf(isThought(message));
    case "model":
      return excludedIf(isThought(message) && undated(modelOfReply(message)) !== undated(clearing.model));
    case "repeatedCalls":
      return message;
  }
}

function undated(model = ""): string {
  return model.replace(/-\d{8}$/, "");
}
