export const openclawMethods = {};

export type OpenClawEvent = never;
