import type { Entry } from "../../conversation/entry.ts";
import { type Block, findTypedPart, type Message, modelOfReply, proseOf } from "../../conversation/message.ts";
import { previewOf } from "../../text.ts";
import { previewOfEntry } from "../transcript/view.ts";
import { maskedJson } from "./masked-json.ts";
import type { Redactor } from "./redact.ts";

/** An entry as a reader sees it, whatever the format. Its text is masked, and still untrusted. */
export interface DocumentSection {
  kind: "user" | "assistant" | "output" | "summary" | "event";
  title: string;
  details?: string;
  pieces: Piece[];
}

export type Piece =
  { type: "prose"; text: string } | { type: "code"; text: string; label?: string } | { type: "image"; dataUrl: string };

export interface DocumentFormat {
  opening(title: string, key: string): string;
  section(section: DocumentSection): string;
  closing: string;
}

const EVENTS = ["model_change", "thinking_level_change"];
/** Not SVG, which is a document that can hold scripts and links. */
const PICTURE = /^image\/(?:png|jpeg|gif|webp|avif|bmp)$/i;

/** Undefined for bookkeeping that tells a reader nothing. */
export function toSection(entry: Entry, redactor: Redactor): DocumentSection | undefined {
  if (entry.type === "reset") return { kind: "event", title: "The session was reset", pieces: [] };
  if (entry.type === "event" && EVENTS.includes(entry.name))
    return { kind: "event", title: redactor.mask(previewOfEntry(entry)), pieces: [] };
  const { message } = entry;
  if (!message) return undefined;
  const { role } = message;
  const typed = findTypedPart(message);
  const blocks: readonly Block[] = typed ? [{ type: "text", text: typed.text }, ...typed.attached] : message.blocks;
  const [kind, title] = headingOf(message);
  const time = new Date(entry.time ?? Number.NaN).toJSON()?.replace(/T(\d+:\d+).*/, " $1 UTC");
  const pieces = [
    ...toCodePiece(role === "bashExecution" ? message.command : undefined, redactor, "Command"),
    ...blocks.flatMap((block) => toPieces(block, kind === "output", redactor)),
    ...toCodePiece(typed && proseOf(message), redactor, "As sent, with text that a program added"),
    ...toCodePiece(role === "assistant" ? message.error : undefined, redactor, "Error"),
  ];
  const details = previewOf([modelOfReply(message), time].filter(Boolean).join(" · "));
  return { kind, title: previewOf(redactor.mask(title)), details, pieces };
}

function headingOf(message: Message): [DocumentSection["kind"], string] {
  const { role } = message;
  switch (role) {
    case "user": {
      const { origin, sender } = message.speech;
      return ["user", origin === "system" ? "System" : (sender ?? "User")];
    }
    case "assistant":
      return ["assistant", "Assistant"];
    case "toolResult":
      return ["output", `${message.isError ? "Error from" : "Result of"} ${message.toolName || "a tool"}`];
    case "bashExecution":
      return ["output", "Shell"];
    case "compactionSummary":
      return ["summary", "Compaction summary"];
    case "branchSummary":
      return ["summary", "Summary of another branch"];
    default:
      return ["summary", `Note: ${role === "custom" ? message.customType : role}`];
  }
}

function toPieces(block: Block, isOutput: boolean, redactor: Redactor): Piece[] {
  switch (block.type) {
    case "text":
      return isOutput || !block.text
        ? toCodePiece(block.text, redactor)
        : [{ type: "prose", text: redactor.mask(block.text) }];
    case "thinking":
      return toCodePiece(block.thinking, redactor, "Thinking");
    case "toolCall":
      return [{ type: "code", label: previewOf(`Call ${block.name}`), text: maskedJson(block.arguments, redactor, 2) }];
    case "image":
      return PICTURE.test(block.mimeType) && !/[^\w\s+/=-]/.test(block.data)
        ? [{ type: "image", dataUrl: `data:${block.mimeType};base64,${block.data.replace(/\s/g, "")}` }]
        : toCodePiece(`An image of type ${block.mimeType} is left out.`, redactor);
    case "unknown":
      return [{ type: "code", label: "Other content", text: maskedJson(block.value, redactor, 2) }];
  }
}

function toCodePiece(text: string | undefined, redactor: Redactor, label?: string): Piece[] {
  return text ? [{ type: "code", text: redactor.mask(text), label }] : [];
}
