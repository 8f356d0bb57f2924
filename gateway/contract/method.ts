import { z } from "zod";

/** Parameters are checked where they enter the gateway; results come from our own code and are only typed. */
export interface MethodDeclaration<Schema extends z.ZodType = z.ZodType, Returned = unknown> {
  readonly params: Schema;
  readonly returns: Returns<Returned>;
}

interface Returns<Returned> {
  readonly type?: Returned;
}

export function returns<Returned>(): Returns<Returned> {
  return {};
}

/** The schema is built on first use: a command calls few methods, and building all would be much of its time. */
export function method<Schema extends z.ZodType, Returned>(
  buildParams: () => Schema,
  result: Returns<Returned>,
): MethodDeclaration<Schema, Returned> {
  let params: Schema | undefined;
  return {
    get params(): Schema {
      params ??= buildParams();
      return params;
    },
    returns: result,
  };
}

export type ResultOf<Declaration> = Declaration extends MethodDeclaration<z.ZodType, infer Returned> ? Returned : never;

/** One handler for each method of a feature's table. */
export type HandlersOf<Table extends Record<string, MethodDeclaration>> = {
  [Name in keyof Table]: (params: z.output<Table[Name]["params"]>) => Promise<ResultOf<Table[Name]>>;
};

export const noParams = z.strictObject({});
export const identifier = z.string().min(1).max(1024);
export const sessionParams = z.strictObject({ key: identifier });

/** A session's current transcript, or an earlier one from its timeline. */
export const transcriptParams = sessionParams.extend({ transcriptId: identifier.optional() });
export type TranscriptAddress = z.output<typeof transcriptParams>;

/** What is wrong with some input, in sentences. One that a schema wrote for people stands alone, without its field. */
export function describeIssues({ issues }: z.ZodError): string {
  const sentences = issues.map(({ path, message }) => {
    if (message.endsWith(".")) return message;
    return path.length > 0 ? `${message} (in "${path.join(".")}").` : `${message}.`;
  });
  return [...new Set(sentences)].join(" ");
}
