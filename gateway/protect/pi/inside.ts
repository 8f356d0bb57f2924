import { createExtension } from "./extension.ts";

export const register = createExtension(__dirname);
