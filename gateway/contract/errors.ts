import { explainSystemError, type Remedy } from "./remedies.ts";

export type ErrorCode =
  | "invalid"
  | "not-found"
  | "conflict"
  | "busy"
  | "read-only"
  | "config"
  | "needs-trust"
  | "no-model"
  | "model"
  | "nothing-to-do"
  | "cancelled"
  | "too-large"
  | "unauthorised"
  | "disconnected"
  | "storage"
  | "internal";

/** Something that a home's config asks for and the user must allow once. */
export interface TrustRequest {
  kind: "key" | "workspace" | "plugin" | "store";
  /** What exactly is allowed: an address, a folder or a file. */
  subject: string;
}

export interface ErrorDetails {
  /** With `needs-trust`: ask, pass this to `home.trust`, then call again. */
  trust?: TrustRequest;
  /** A model failed to summarise; compacting without a model would work. */
  offerDigest?: boolean;
  /** The steps that would cure it, the likeliest first. */
  remedies?: Remedy[];
}

/** The one shape in which a failure crosses a thread, a process or a socket. */
export interface WireError extends ErrorDetails {
  code: ErrorCode;
  message: string;
}

/** An expected failure, with a message for the user that names the cause and the next step. */
export class GatewayError extends Error {
  readonly code: ErrorCode;
  readonly details: ErrorDetails;

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message);
    this.name = "GatewayError";
    this.code = code;
    this.details = details;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toWireError(error: unknown): WireError {
  if (error instanceof GatewayError) return { code: error.code, message: error.message, ...error.details };
  if (error instanceof Error && error.name === "AbortError") return { code: "cancelled", message: "Cancelled." };
  if (error instanceof Error && "syscall" in error) return { code: "storage", ...explainSystemError(error) };
  return { code: "internal", message: messageOf(error) };
}

const USUAL_REMEDIES: Partial<Record<ErrorCode, Remedy[]>> = {
  "no-model": [{ kind: "model-settings" }],
  internal: [{ kind: "report" }],
};

/** An error's own remedies, or else those that suit every error with its code. */
export function listRemedies({ code, remedies }: WireError): Remedy[] {
  return remedies ?? USUAL_REMEDIES[code] ?? [];
}

export function fromWireError({ code, message, ...details }: WireError): GatewayError {
  return new GatewayError(code, message, details);
}
