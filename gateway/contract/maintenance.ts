export const maintenanceMethods = {};

export type MaintenanceEvent = never;
