import { isUtf8 } from "node:buffer";
import { extname } from "node:path";
import { z } from "zod";
import { elide } from "../../../text.ts";
import { searchFiles } from "./search-files.ts";
import { type AgentTool, defineTool } from "./tool.ts";
import type { Workspace } from "./workspace.ts";

const IMAGE_TYPES = new Map([
  [".png", "image/png"],
  [".jpg", "image/jpeg"],
  [".jpeg", "image/jpeg"],
  [".gif", "image/gif"],
  [".webp", "image/webp"],
]);
/** Providers take 5 MB once it is encoded. */
const MAX_IMAGE_BYTES = 3.5 * 2 ** 20;

async function readExisting(workspace: Workspace, path: string, maxBytes?: number): Promise<Buffer> {
  const bytes = await workspace.read(path, maxBytes);
  if (!bytes) throw new Error(`There is no file ${path}.`);
  return bytes;
}

function slicePage(text: string, offset: number, limit: number, maxChars: number): string {
  const lines = text.split("\n");
  if (offset > lines.length) throw new Error(`The file has only ${lines.length} lines.`);
  let end = offset;
  let chars = lines[offset - 1]?.length ?? 0;
  for (; end < lines.length && end < offset - 1 + limit; end++) {
    chars += (lines[end]?.length ?? 0) + 1;
    if (chars > maxChars) break;
  }
  const page = elide(lines.slice(offset - 1, end).join("\n"), maxChars);
  return end < lines.length
    ? `${page}\n[Lines ${offset}-${end} of ${lines.length}. Go on with offset ${end + 1}.]`
    : page;
}

function readTool(workspace: Workspace): AgentTool {
  const input = z.object({ path: z.string(), offset: z.number().optional(), limit: z.number().optional() });
  return defineTool(
    "read",
    "Read a file, from line offset.",
    input,
    async ({ path, offset = 1, limit = Number.POSITIVE_INFINITY }, { maxChars }) => {
      const mimeType = IMAGE_TYPES.get(extname(path).toLowerCase());
      if (mimeType)
        return {
          type: "image",
          mimeType,
          data: (await readExisting(workspace, path, MAX_IMAGE_BYTES)).toString("base64"),
        };
      const bytes = await readExisting(workspace, path);
      if (bytes.includes(0)) throw new Error(`${path} is not UTF-8 text.`);
      return (
        slicePage(new TextDecoder().decode(bytes), Math.max(1, Math.floor(offset)), limit, maxChars) ||
        "(The file is empty.)"
      );
    },
  );
}

async function edit(
  workspace: Workspace,
  { path, oldText, newText }: Record<"path" | "oldText" | "newText", string>,
): Promise<string> {
  const bytes = await readExisting(workspace, path);
  if (!isUtf8(bytes)) throw new Error(`${path} is not UTF-8 text, and editing would damage it.`);
  const content = bytes.toString();
  const asInFile = (text: string): string => (content.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text);
  const parts = content.split(content.includes(oldText) ? oldText : asInFile(oldText));
  if (parts.length !== 2)
    throw new Error(`oldText must occur exactly once in ${path}, and occurs ${parts.length - 1} times.`);
  await workspace.write(path, parts.join(asInFile(newText)));
  return `Edited ${path}.`;
}

export function fileTools(workspace: Workspace): AgentTool[] {
  const path = z.string();
  const reading = [
    readTool(workspace),
    defineTool("list", "List a folder.", z.object({ path: path.optional() }), async ({ path = "." }, { maxChars }) => {
      const entries = await workspace.list(path);
      if (!entries) throw new Error(`There is no folder ${path}.`);
      const names = entries.map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name));
      return elide(names.sort().join("\n"), maxChars) || "(The folder is empty.)";
    }),
    defineTool(
      "search",
      "Find lines and file names that hold all the words.",
      z.object({ query: z.string(), path: path.optional() }),
      ({ query, path = "." }, context) => searchFiles(workspace, [path], query, context),
    ),
  ];
  if (!workspace.writable) return reading;
  return [
    ...reading,
    defineTool(
      "write",
      "Create or replace a file.",
      z.object({ path, content: z.string() }),
      async ({ path, content }) => {
        await workspace.write(path, content);
        return `Wrote ${Buffer.byteLength(content)} bytes to ${path}.`;
      },
    ),
    defineTool(
      "edit",
      "Replace text that occurs once in a file.",
      z.object({ path, oldText: z.string().min(1), newText: z.string() }),
      (input) => edit(workspace, input),
    ),
  ];
}
