import { createPlugin as create } from "./plugin.ts";

let plugin: ReturnType<typeof create> | undefined;

/** OpenClaw may load its plugins again and again, and never says that it is done with one. */
export const createPlugin: typeof create = (site) => (plugin ??= create(site));
