import type { ChatEvent, ChatState } from "../../gateway/contract/chat.ts";

/** The state after an event of its session. An event that the state already holds changes nothing. */
export function applyChatEvent(state: ChatState, event: ChatEvent): ChatState {
  if (event.type === "chat.state") return event.state.revision > state.revision ? event.state : state;
  const { running } = state;
  if (event.revision <= state.revision || running?.turnId !== event.turnId) return state;
  return {
    ...state,
    revision: event.revision,
    running: { ...running, [event.part]: running[event.part] + event.delta },
  };
}
