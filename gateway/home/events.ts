import type { GatewayEvent } from "../contract/gateway.ts";
import type { Listeners } from "../contract/listeners.ts";

export type Events = Listeners<GatewayEvent>;
