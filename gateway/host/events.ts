import type { GatewayEvent } from "../contract/gateway.ts";
import type { Listeners } from "../shared/listeners.ts";

export type Events = Listeners<GatewayEvent>;
