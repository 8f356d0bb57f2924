import { GatewayError } from "../contract/errors.ts";
import type { ModelFailure, ModelRef } from "./types.ts";

/** A model call that failed for good, after any retries and fallbacks. */
export class ModelError extends GatewayError {
  readonly ref: ModelRef;
  readonly failure: ModelFailure;

  constructor(ref: ModelRef, failure: ModelFailure) {
    const status = failure.status && failure.status >= 400 ? ` (HTTP ${failure.status})` : "";
    const isSetup = failure.kind === "setup";
    super(isSetup ? "no-model" : "model", isSetup ? failure.message : `${ref} failed${status}: ${failure.message}`);
    this.name = "ModelError";
    this.ref = ref;
    this.failure = failure;
  }
}
