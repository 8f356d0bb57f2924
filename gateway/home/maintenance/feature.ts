import { maintenanceMethods } from "../../contract/maintenance.ts";
import type { Feature } from "../../core.ts";
import { cleanUpAfterWrites } from "./automatic.ts";
import type { MaintenanceService } from "./service.ts";
import type { MaintenanceCore } from "./stores.ts";

/** Most commands never clean up, so the work itself loads on first use. */
export function createMaintenance(core: MaintenanceCore): Feature<keyof typeof maintenanceMethods> {
  const openedAt = core.now();
  let service: Promise<MaintenanceService> | undefined;
  function load(): Promise<MaintenanceService> {
    service ??= import("./service.ts").then(({ createService }) => createService(core, openedAt));
    return service;
  }
  const names = Object.keys(maintenanceMethods) as (keyof MaintenanceService["handlers"])[];
  return {
    handlers: Object.fromEntries(
      names.map((name) => [name, async (params: never) => (await load()).handlers[name](params)]),
    ) as MaintenanceService["handlers"],
    close: cleanUpAfterWrites(core, async (request) => (await load()).runAutomatically(request)),
  };
}
