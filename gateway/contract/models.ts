export const modelMethods = {};

export type ModelEvent = never;
