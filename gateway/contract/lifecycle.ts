export const lifecycleMethods = {};

export type LifecycleEvent = never;
