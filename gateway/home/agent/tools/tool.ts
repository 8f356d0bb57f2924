import type { ImageContent, Tool, ToolCall, ToolResultMessage } from "@earendil-works/pi-ai";
import { z } from "zod";
import { messageOf } from "../../../contract/errors.ts";

const MAX_OUTPUT_CHARS = 60_000;
/** About an eighth of the window. */
const OUTPUT_CHARS_PER_WINDOW_TOKEN = 0.5;

export interface ToolContext {
  signal: AbortSignal;
  /** How much output suits the model's window. */
  maxChars: number;
}

export interface AgentTool extends Tool {
  /** What it throws goes back to the model as a failed result. */
  run(input: unknown, context: ToolContext): Promise<string | ImageContent>;
}

/** Keep descriptions short: every request carries them, and some windows are small. */
export function defineTool<Schema extends z.ZodObject>(
  name: string,
  description: string,
  schema: Schema,
  run: (input: z.output<Schema>, context: ToolContext) => Promise<string | ImageContent>,
): AgentTool {
  const { $schema: _dialect, ...parameters } = z.toJSONSchema(schema, { io: "input" });
  return {
    name,
    description,
    parameters,
    async run(input, context) {
      const parsed = schema.safeParse(input);
      if (!parsed.success) throw new Error(`Wrong arguments for ${name}:\n${z.prettifyError(parsed.error)}`);
      return run(parsed.data, context);
    },
  };
}

interface ToolCallOptions {
  tools: readonly AgentTool[];
  window: number;
  signal: AbortSignal;
  now: () => number;
  /** The message ran into its output limit, so its arguments may be incomplete. */
  cutOff: boolean;
}

/** Every call gets a result, whatever happens: providers reject a history in which one has none. */
export async function runToolCall(
  call: ToolCall,
  { tools, window, signal, now, cutOff }: ToolCallOptions,
): Promise<ToolResultMessage> {
  const result = (content: ToolResultMessage["content"][number], isError: boolean): ToolResultMessage => ({
    role: "toolResult",
    toolCallId: call.id,
    toolName: call.name,
    content: [content],
    isError,
    timestamp: now(),
  });
  try {
    if (signal.aborted) throw new Error("Not run: the turn was stopped.");
    if (cutOff) throw new Error("Not run: the call was cut off by the output limit. Do it in smaller steps.");
    if (call.argumentsError) throw new Error(call.argumentsError);
    const tool = tools.find(({ name }) => name === call.name);
    if (!tool)
      throw new Error(`There is no tool ${call.name} here. Use one of: ${tools.map(({ name }) => name).join(", ")}.`);
    const maxChars = Math.floor(Math.min(MAX_OUTPUT_CHARS, window * OUTPUT_CHARS_PER_WINDOW_TOKEN));
    const output = await tool.run(call.arguments, { signal, maxChars });
    return result(typeof output === "string" ? { type: "text", text: output } : output, false);
  } catch (error) {
    return result({ type: "text", text: messageOf(error) }, true);
  }
}
