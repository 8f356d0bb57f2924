import { syncBuiltinESMExports } from "node:module";
import { type Mock, onTestFinished, vi } from "vitest";

/** Spies on a function of one of Node's modules until the test ends, also where it was imported by name. */
export function spyOnBuiltIn<Module extends object>(module: Module, name: keyof Module & string): Mock {
  const spy = vi.spyOn(module as Record<string, () => unknown>, name as string);
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  return spy;
}
