import { GatewayError } from "../contract/errors.ts";
import type { Advice } from "./explain-failure.ts";
import type { ModelFailure, ModelRef } from "./types.ts";

/** A model call that failed for good, after any retries and fallbacks. */
export class ModelError extends GatewayError {
  readonly ref: ModelRef;
  /** Its message says what happened and no more, for a notice while another attempt is made. */
  readonly failure: ModelFailure;

  constructor(ref: ModelRef, failure: Omit<ModelFailure, "message">, { happened, step, remedies }: Advice) {
    super(failure.kind === "setup" ? "no-model" : "model", `${happened} ${step}`.trim(), { remedies });
    this.name = "ModelError";
    this.ref = ref;
    this.failure = { ...failure, message: happened };
  }
}
