import type { ImageContent, Tool } from "@earendil-works/pi-ai";
import { z } from "zod";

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
