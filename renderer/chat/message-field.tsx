import { type KeyboardEvent, type ReactNode, type Ref, useId, useState } from "react";
import type { SlashCommand } from "../../gateway/contract/chat.ts";
import { type Completion, completeCommand } from "./completions.ts";

interface MessageFieldProps {
  ref: Ref<HTMLTextAreaElement>;
  text: string;
  placeholder: string;
  commands: SlashCommand[];
  onChange(text: string): void;
  onSubmit(text: string): void;
  onFiles(files: File[]): void;
}

/** Enter belongs to the input method while it composes. Safari ends composing first, and says so only by this code. */
export function isComposing({ nativeEvent }: KeyboardEvent): boolean {
  return nativeEvent.isComposing || nativeEvent.keyCode === 229;
}

export function MessageField({
  ref,
  text,
  placeholder,
  commands,
  onChange,
  onSubmit,
  onFiles,
}: MessageFieldProps): ReactNode {
  const listId = useId();
  const [cursor, setCursor] = useState(0);
  const [listing, setListing] = useState(true);
  const completions = listing ? completeCommand(text, commands) : [];
  const current = completions[cursor];

  function change(changed: string): void {
    setCursor(0);
    setListing(true);
    onChange(changed);
  }

  function take(completion: Completion): void {
    change(completion.argument ? `${completion.text} ` : completion.text);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event) || event.shiftKey || event.altKey) return;
    const move = (step: number) => (): void => setCursor((cursor + step + completions.length) % completions.length);
    const handlers: Record<string, () => void> = current
      ? {
          ArrowDown: move(1),
          ArrowUp: move(-1),
          Tab: () => take(current),
          Escape: () => setListing(false),
          // A command runs only once it can be read whole in the field.
          Enter: () => (current.text === text.toLowerCase() ? onSubmit(text) : take(current)),
        }
      : { Enter: () => onSubmit(text) };
    if (!handlers[event.key]) return;
    event.preventDefault();
    handlers[event.key]?.();
  }

  return (
    <>
      {current && (
        <div
          id={listId}
          role="listbox"
          aria-label="Commands"
          className="floating absolute inset-x-0 bottom-full mb-1.5 p-1"
        >
          {completions.map((completion, index) => (
            <div
              key={completion.text}
              id={`${listId}-${index}`}
              role="option"
              tabIndex={-1}
              aria-selected={completion === current}
              className="flex items-baseline gap-2 rounded-md px-2 py-1 text-sm whitespace-nowrap hover:bg-hover aria-selected:bg-selected"
              onMouseDown={(event) => {
                event.preventDefault();
                take(completion);
              }}
            >
              <span className="min-w-32 shrink-0 @lg:min-w-36">
                <span className="font-mono">{completion.text}</span>{" "}
                <span className="text-faint">{completion.argument}</span>
              </span>
              <span className="truncate text-muted">{completion.description}</span>
            </div>
          ))}
        </div>
      )}
      <textarea
        ref={ref}
        dir="auto"
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={current && listId}
        aria-activedescendant={current && `${listId}-${cursor}`}
        value={text}
        placeholder={placeholder}
        className="field-sizing-content block max-h-[32vh] w-full resize-none px-3 pt-2 pb-1 text-md outline-none"
        onChange={(event) => change(event.target.value)}
        onKeyDown={onKeyDown}
        onBlur={() => setListing(false)}
        onPaste={({ clipboardData }) => {
          // Office programs put a picture of the copied text beside the text.
          if (!clipboardData.getData("text/plain")) onFiles([...clipboardData.files]);
        }}
      />
    </>
  );
}
