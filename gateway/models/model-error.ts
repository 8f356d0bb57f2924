import type { ModelFailure, ModelRef } from "./types.ts";

/** A model call that failed for good, after any retries and fallbacks. */
export class ModelError extends Error {
  readonly ref: ModelRef;
  readonly failure: ModelFailure;

  constructor(ref: ModelRef, failure: ModelFailure, options?: ErrorOptions) {
    const status = failure.status && failure.status >= 400 ? ` (HTTP ${failure.status})` : "";
    super(failure.kind === "setup" ? failure.message : `${ref} failed${status}: ${failure.message}`, options);
    this.name = "ModelError";
    this.ref = ref;
    this.failure = failure;
  }
}
