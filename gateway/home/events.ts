import type { GatewayEvent } from "../contract/gateway.ts";

export class Events {
  readonly #listeners = new Set<(event: GatewayEvent) => void>();

  emit(event: GatewayEvent): void {
    for (const listener of this.#listeners) listener(event);
  }

  subscribe(listener: (event: GatewayEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}
