import { GatewayError, messageOf } from "../../../contract/errors.ts";
import { asRecord, asString } from "../../../shared/json.ts";
import { previewOf } from "../../../text.ts";

const MAX_REASON_CHARS = 400;

/** Why a gateway did not let us in. */
export class Refusal extends GatewayError {
  /** "secret" needs the user; "approval" and "network" may pass by themselves. */
  readonly about: "secret" | "approval" | "network" | "version";

  constructor(about: Refusal["about"], message: string) {
    super(about === "network" ? "disconnected" : "unauthorised", message);
    this.about = about;
  }
}

function describeReason(error: unknown): string {
  return previewOf(messageOf(error), MAX_REASON_CHARS).replace(/\.$/, "");
}

export function explainRefusal(error: unknown, url: string): Refusal {
  const details = asRecord(asRecord(error).details);
  const code = asString(details.code) ?? "";
  const gateway = `The OpenClaw gateway at ${new URL(url).host}`;
  if (code === "PAIRING_REQUIRED") {
    // The user will paste this into a shell.
    const id = /^[\w-]{1,80}$/.exec(asString(details.requestId) ?? "")?.[0];
    const command = id ? `openclaw devices approve ${id}` : "openclaw devices list";
    return new Refusal(
      "approval",
      `${gateway} has not approved this computer yet. Run this on its host, then connect again: \`${command}\``,
    );
  }
  if (code === "AUTH_RATE_LIMITED") {
    return new Refusal("secret", `${gateway} has seen too many wrong tokens. Wait a few minutes, then connect again.`);
  }
  if (/^(?:DEVICE_)?AUTH_/.test(code)) {
    const verb = /MISSING|REQUIRED/.test(code) ? "asks for a token" : "refused the token";
    return new Refusal(
      "secret",
      `${gateway} ${verb}. Use the value of \`gateway.auth.token\` (or \`password\`) that it was started with, from openclaw.json on its host.`,
    );
  }
  if (code === "PROTOCOL_MISMATCH") {
    return new Refusal("version", `${gateway} speaks another version of the protocol. Update the older of the two.`);
  }
  if (describeReason(error).startsWith("SECURITY ERROR")) {
    return new Refusal(
      "version",
      `${url} is not encrypted, so the token was not sent. Use a wss:// address, or an SSH tunnel to 127.0.0.1.`,
    );
  }
  return new Refusal(
    "network",
    `${gateway} cannot be reached (${describeReason(error)}). Check that it is running there.`,
  );
}

/** A failed call, in our terms. */
export function explainFailure(error: unknown): GatewayError {
  const code = asString(asRecord(error).gatewayCode);
  const reason = describeReason(error);
  if (!code) return new GatewayError("disconnected", `OpenClaw's gateway did not answer (${reason}).`);
  const kind = reason.startsWith("missing scope") ? "unauthorised" : "invalid";
  return new GatewayError(code === "UNAVAILABLE" ? "busy" : kind, `OpenClaw refused: ${reason}.`);
}
