/** A step that cures an error. The window draws it as a button, and the command line prints it as a command. */
export type Remedy =
  /** `name` is a provider's id, or "provider:name" for a further key of its. */
  | { kind: "set-key"; name: string }
  | { kind: "edit-server"; provider: string }
  | { kind: "choose-model" }
  | { kind: "model-settings" }
  | { kind: "open-link"; title: string; url: string }
  /** These two act on the session in which the error arose. */
  | { kind: "compact" }
  | { kind: "start-afresh" }
  | { kind: "unarchive"; key: string }
  | { kind: "stop"; key: string }
  | { kind: "continue-copy" }
  | { kind: "show-file"; path: string }
  | { kind: "free-space" }
  | { kind: "list"; of: "sessions" | "cron" | "trash" | "keys" }
  | { kind: "report" };

export interface Explanation {
  /** What happened and what to do next. */
  message: string;
  remedies?: Remedy[];
}

const NO_ROOM = { cause: "The disk has no space left", step: "Free some space, then try again." };
const FORBIDDEN = { cause: "Permission was denied", step: "Check its owner and permissions, then try again." };
const TOO_MANY_FILES = { cause: "Too many files are open", step: "Close other programs, then try again." };

const SYSTEM_ERRORS: Record<string, { cause: string; step: string }> = {
  ENOSPC: NO_ROOM,
  EDQUOT: NO_ROOM,
  EACCES: FORBIDDEN,
  EPERM: FORBIDDEN,
  EMFILE: TOO_MANY_FILES,
  ENFILE: TOO_MANY_FILES,
  EROFS: { cause: "The disk is read-only", step: "Make it writable, or work on a copy elsewhere." },
  EBUSY: { cause: "Another program is using the file", step: "Close that program, then try again." },
  ENOENT: { cause: "A file or folder is missing", step: "Check the path, and that its disk is connected." },
  EISDIR: { cause: "A folder stands where a file should be", step: "Name a file, or move the folder away." },
  ENOTDIR: { cause: "A file stands where a folder should be", step: "Check the path, or move the file away." },
  EIO: { cause: "The disk could not be read or written", step: "Check that it is connected and healthy." },
};

/** Puts a failed system call into words. Its code stays, for searching. */
export function explainSystemError({ code = "", path, message }: SystemError): Explanation {
  const known = SYSTEM_ERRORS[code];
  if (!known) return { message, remedies: [{ kind: "report" }] };
  const explained = `${known.cause} (${code})${path ? `: ${path}` : ""}. ${known.step}`;
  if (known === NO_ROOM) return { message: explained, remedies: [{ kind: "free-space" }] };
  return { message: explained, remedies: path && code !== "ENOENT" ? [{ kind: "show-file", path }] : undefined };
}

interface SystemError {
  message: string;
  code?: string;
  path?: string;
}
