import { z } from "zod";

/** Where a remote gateway is, and which program answers there. */
export const remoteAddress = z.strictObject({
  kind: z.enum(["tidemark", "openclaw"]),
  url: z.url({ protocol: /^(https?|wss?)$/, error: "must be an http(s):// or ws(s):// address" }).max(2048),
});

const none = z.strictObject({});
const path = z.string().min(1).max(32_768);
const fileName = z.string().min(1).max(1024);

/**
 * What only the desktop app can do. A method that opens a home or a remote gateway rejects with the reason if that
 * fails, and leaves the current one open.
 */
export const desktopParams = {
  /** Answers once the first home has opened or failed to. */
  state: none,
  recentHomes: none,
  /** Without a path, asks for one in a dialog. */
  openHome: z.strictObject({ path: path.optional(), alone: z.boolean().optional() }),
  /** Tidemark's own home, created on demand. */
  openOwnHome: none,
  openSample: none,
  /** Opens what the app would start with, had the sample never been opened. */
  leaveSample: none,
  connect: remoteAddress.extend({ token: z.string().max(4096).optional() }),
  pickTranscript: none,
  /** For a drop: opens a folder as the home, and answers a file with an `importFile` event. */
  openPath: z.strictObject({ path }),
  /** Asks where to save. The file is then written a piece at a time, and kept or discarded. */
  startSave: z.strictObject({ fileName }),
  writeSave: z.strictObject({ saveId: z.uuid(), text: z.string() }),
  endSave: z.strictObject({ saveId: z.uuid(), keep: z.boolean() }),
  reveal: z.strictObject({ path }),
  openLink: z.strictObject({
    url: z.url({ protocol: /^(https?|mailto)$/, error: "must be an http(s) or mailto link" }).max(32_768),
  }),
  /** Makes native menus, dialogs and scroll bars match the page. */
  setTheme: z.strictObject({ theme: z.enum(["system", "light", "dark"]) }),
};
