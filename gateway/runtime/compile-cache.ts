import module from "node:module";
import { join } from "node:path";
import { userFolders } from "../host/user-folders.ts";

/** Node 22 and later can keep compiled code between runs. It holds for this thread, and what is imported afterwards. */
export function keepCompiledCode(): void {
  module.enableCompileCache?.(join(userFolders().cache, "compiled"));
}
