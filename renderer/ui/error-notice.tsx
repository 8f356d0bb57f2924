import { type ComponentType, createContext, type ReactNode, use } from "react";
import { listRemedies, toWireError, type WireError } from "../../gateway/contract/errors.ts";
import type { Remedy } from "../../gateway/contract/remedies.ts";
import { Notice } from "./notice.tsx";

export interface RemedyProps {
  error: WireError;
  /** The session in which the error arose. */
  sessionKey?: string;
  size?: "small" | "regular";
  /** A remedy has been carried out, so the error is out of date. */
  onCured?(): unknown;
}

/** Remedies reach into every feature, and every feature shows errors, so the app hands these two in. */
export interface ErrorParts {
  RemedyButton: ComponentType<RemedyProps & { remedy: Remedy }>;
  SessionName: ComponentType<{ sessionKey: string }>;
}

export const ErrorPartsContext = createContext<ErrorParts | undefined>(undefined);

const SESSION_KEY = /(?<![\w/\\"`])(agent:[\w-]+:\S*[^\s.,;)])/;

/** Takes what was thrown, what the gateway sent as data, or a sentence of the page's own. */
export function readError(error: unknown): WireError {
  if (typeof error === "string") return { code: "invalid", message: error };
  const isData = typeof error === "object" && error !== null && !(error instanceof Error) && "code" in error;
  return isData ? (error as WireError) : toWireError(error);
}

/** The gateway names a session by its key, which suits the command line. The window knows it by its title. */
export function ErrorText({ message }: { message: string }): ReactNode {
  const parts = use(ErrorPartsContext);
  if (!parts) return message;
  return message
    .split(SESSION_KEY)
    .map((piece, index) => (index % 2 ? <parts.SessionName key={index} sessionKey={piece} /> : piece));
}

export function RemedyButtons(props: RemedyProps): ReactNode {
  const parts = use(ErrorPartsContext);
  return listRemedies(props.error).map(
    (remedy) => parts && <parts.RemedyButton key={JSON.stringify(remedy)} remedy={remedy} {...props} />,
  );
}

interface ErrorNoticeProps extends Pick<RemedyProps, "sessionKey" | "onCured"> {
  error: unknown;
  /** Shown in place of the error's own message. */
  text?: string;
  tone?: "danger" | "warning";
  banner?: boolean;
  quiet?: boolean;
  /** Further small buttons, such as Try again. */
  actions?: ReactNode;
}

/** An error, with the buttons that cure it. */
export function ErrorNotice({ error, text, sessionKey, onCured, actions, ...look }: ErrorNoticeProps): ReactNode {
  const failure = readError(error);
  const buttons = (
    <>
      <RemedyButtons error={failure} sessionKey={sessionKey} onCured={onCured} />
      {actions}
    </>
  );
  return (
    <Notice tone="danger" {...look} actions={buttons}>
      <p className="line-clamp-8 whitespace-pre-line">
        <ErrorText message={text ?? failure.message} />
      </p>
    </Notice>
  );
}
