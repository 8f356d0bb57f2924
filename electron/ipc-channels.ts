/** Everything that passes between the page and the main process. */
export const ipcChannels = {
  /** Page to main: a desktop method and its parameters. */
  call: "desktop:call",
  /** Page to main: it is listening for desktop events. */
  listen: "desktop:listen",
  /** Main to page: a desktop event. */
  event: "desktop:event",
  /** Page to main: a port to join to the gateway. */
  connect: "gateway:connect",
  /** Main to page: another gateway has taken over, so connect again. */
  replaced: "gateway:replaced",
} as const;
