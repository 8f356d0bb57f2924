export const chatMethods = {};

export type ChatEvent = never;
