import { type ComponentType, memo, type ReactNode, useDeferredValue, useEffect } from "react";
import { create } from "zustand";
import { Boundary, ErrorState } from "./states.tsx";

/**
 * A component whose code loads on first use, and whose faults stay its own.
 * `React.lazy` would do, but it holds content back for 300 ms once a fallback has been shown.
 */
export function lazyPart<Props extends object>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  const useLoaded = create<{ Part?: ComponentType<Props>; error?: unknown }>(() => ({}));

  function start(): void {
    if (useLoaded.getState().Part) return;
    load().then(
      (Part) => useLoaded.setState({ Part }),
      (error) => useLoaded.setState({ error }),
    );
  }

  return memo(function LazyPart(props: Props): ReactNode {
    // Deferred, so that a part which has just loaded is drawn in slices.
    const { Part, error } = useDeferredValue(useLoaded());
    useEffect(start, []);
    if (!Part) return error ? <ErrorState error={error} onRetry={() => location.reload()} /> : null;
    return (
      <Boundary>
        <Part {...props} />
      </Boundary>
    );
  });
}
