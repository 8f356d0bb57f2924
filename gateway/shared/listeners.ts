export interface Listeners<Value> {
  /** Returns the function that unsubscribes. */
  subscribe(listener: (value: Value) => void): () => void;
  emit(value: Value): void;
}

export function createListeners<Value>(): Listeners<Value> {
  const listeners = new Set<(value: Value) => void>();
  return {
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    emit(value) {
      for (const listener of listeners) listener(value);
    },
  };
}
