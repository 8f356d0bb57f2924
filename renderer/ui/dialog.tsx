import { clsx } from "clsx";
import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import { Fragment, type ReactNode, useState } from "react";
import { Button } from "./button.tsx";

interface DialogProps {
  title: string;
  description?: ReactNode;
  /** Buttons, the main one last. */
  footer?: ReactNode;
  wide?: boolean;
  /** What is typed in it outlives closing, so Escape need not ask first. */
  keepsDraft?: boolean;
  onClose(): void;
  children?: ReactNode;
}

const TEXT_FIELDS = "textarea, input:not([type=checkbox], [type=radio], [type=range])";

/** A modal dialog, open for as long as it is mounted. No stray click or key loses what was typed in it. */
export function Dialog({ title, description, footer, wide, keepsDraft, onClose, children }: DialogProps): ReactNode {
  const [opener] = useState(() => document.activeElement);
  const [typed, setTyped] = useState(false);
  const [asking, setAsking] = useState(false);
  // The key keeps React from turning the clicked button into the footer's, which would then submit its form.
  const question = (
    <Fragment key="question">
      <p role="alert" className="me-auto self-center font-medium">
        Discard what you typed?
      </p>
      <Button onClick={() => setAsking(false)}>Keep editing</Button>
      <Button variant="danger" onClick={onClose}>
        Discard
      </Button>
    </Fragment>
  );
  return (
    <Primitive.Root open onOpenChange={() => (typed && !keepsDraft ? setAsking(!asking) : onClose())}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-50 animate-appear bg-scrim" />
        <Primitive.Content
          {...(!description && { "aria-describedby": undefined })}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
          onInput={({ target }) => {
            if (target instanceof Element && target.matches(TEXT_FIELDS)) setTyped(true);
            setAsking(false);
          }}
          onInteractOutside={(event) => typed && event.preventDefault()}
          className={clsx(
            "floating fixed inset-x-0 top-[12vh] mx-auto flex max-h-[78vh] max-w-[calc(100vw-2rem)] flex-col gap-4 rounded-xl p-5 outline-none",
            "[@media(height<44rem)]:top-4 [@media(height<44rem)]:max-h-[calc(100vh-2rem)]",
            wide ? "w-190" : "w-115",
          )}
        >
          <div className="pe-6">
            <Primitive.Title dir="auto" className="text-lg font-semibold wrap-anywhere">
              {title}
            </Primitive.Title>
            {description && (
              <Primitive.Description className="mt-1 wrap-anywhere text-muted">{description}</Primitive.Description>
            )}
          </div>
          {children && <div className="-m-1 min-h-0 overflow-y-auto p-1">{children}</div>}
          {(asking || footer) && <div className="flex justify-end gap-2">{asking ? question : footer}</div>}
          <Primitive.Close aria-label="Close" className="absolute end-4 top-5 rounded-md p-1 text-faint hover:bg-hover">
            <X />
          </Primitive.Close>
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  );
}
