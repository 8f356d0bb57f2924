/** Node's fetch gives up after this long without headers, or between two pieces of a body. */
export const FETCH_PATIENCE_SECONDS = 300;

interface Dispatcher {
  dispatch(options: object, handler: object): boolean;
}

/** Where Node's fetch keeps its connections. Going through it keeps the user's proxy, and loads no second undici. */
export function globalDispatcherKey(): symbol {
  return Symbol.for(`undici.globalDispatcher.${Number.parseInt(process.versions.undici ?? "", 10) >= 8 ? 2 : 1}`);
}

/** Waits until its signal aborts: a local server can take longer than Node allows to read a long prompt. */
export function patientFetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  const dispatcher: Dispatcher = {
    dispatch: (options, handler) =>
      (Reflect.get(globalThis, globalDispatcherKey()) as Dispatcher).dispatch(
        { ...options, headersTimeout: 0, bodyTimeout: 0 },
        handler,
      ),
  };
  return fetch(input, { ...init, dispatcher } as RequestInit);
}
