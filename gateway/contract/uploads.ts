import { z } from "zod";
import { UPLOAD_PIECE_BYTES } from "./frames.ts";
import { method, returns } from "./method.ts";

/** How a browser, which has files but no paths, brings one to the gateway's host for `sessions.import`. */
export const uploadMethods = {
  /** Makes an empty file. It lasts until it is discarded or the gateway closes. */
  "upload.start": method(
    () => z.strictObject({ name: z.string().min(1).max(4096), bytes: z.int().min(0) }),
    returns<{ path: string }>(),
  ),
  "upload.append": method(
    () => z.strictObject({ path: z.string(), data: z.base64().max((UPLOAD_PIECE_BYTES / 3) * 4) }),
    returns<void>(),
  ),
  "upload.discard": method(() => z.strictObject({ path: z.string() }), returns<void>()),
};
