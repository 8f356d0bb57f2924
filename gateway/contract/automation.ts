export const automationMethods = {};

export type AutomationEvent = never;
