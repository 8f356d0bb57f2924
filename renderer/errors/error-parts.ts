import type { ErrorParts } from "../ui/error-notice.tsx";
import { RemedyButton } from "./remedy-button.tsx";
import { SessionName } from "./session-name.tsx";

export const ERROR_PARTS: ErrorParts = { RemedyButton, SessionName };
