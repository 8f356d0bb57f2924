import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, type LucideIcon } from "lucide-react";
import { Component, type ReactNode, Suspense } from "react";
import { Button } from "./button.tsx";
import { ErrorText, RemedyButtons, readError } from "./error-notice.tsx";
import { Spinner } from "./progress.tsx";

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  /** Buttons. */
  actions?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, actions, children }: EmptyStateProps): ReactNode {
  return (
    <div className="flex flex-1 flex-col items-center justify-center gap-1 px-6 py-8 text-center">
      <span className="mb-2 rounded-lg border bg-inset p-2.5 text-faint">
        <Icon className="size-4.5" />
      </span>
      <p className="font-medium">{title}</p>
      {children && <div className="max-w-88 text-sm text-balance wrap-anywhere text-faint">{children}</div>}
      {actions && <div className="mt-3 flex flex-wrap justify-center gap-2">{actions}</div>}
    </div>
  );
}

export function LoadingState({ label = "Loading" }: { label?: string }): ReactNode {
  return (
    <div
      role="status"
      className="flex flex-1 animate-appear-late items-center justify-center gap-2 p-6 text-sm text-faint"
    >
      <Spinner />
      {label}…
    </div>
  );
}

interface ErrorStateProps {
  title?: string;
  error: unknown;
  onRetry?(): unknown;
}

export function ErrorState({ title = "This could not be shown", error, onRetry }: ErrorStateProps): ReactNode {
  const failure = readError(error);
  const actions = (
    <>
      <RemedyButtons error={failure} size="regular" onCured={onRetry} />
      {onRetry && <Button onClick={() => onRetry()}>Try again</Button>}
    </>
  );
  return (
    <EmptyState icon={CircleAlert} title={title} actions={actions}>
      <p role="alert">
        <ErrorText message={failure.message} />
      </p>
    </EmptyState>
  );
}

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  /** What is going on meanwhile, such as "Counting tokens". */
  label?: string;
  children(data: Data): ReactNode;
}

/** A query's data, or its loading or error state. */
export function Loaded<Data>({ query, label, children }: LoadedProps<Data>): ReactNode {
  if (query.error) return <ErrorState error={query.error} onRetry={query.refetch} />;
  return query.data === undefined ? <LoadingState label={label} /> : children(query.data);
}

/** Waits for lazy code, and keeps a fault in one part from blanking the window. */
export class Boundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return <Suspense>{this.props.children}</Suspense>;
    return <ErrorState error={this.state.error} onRetry={() => this.setState({ error: undefined })} />;
  }
}
