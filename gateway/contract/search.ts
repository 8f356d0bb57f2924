export const searchMethods = {};

export type SearchEvent = never;
