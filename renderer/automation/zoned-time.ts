import { formatTime } from "../ui/format.ts";

/** A moment on the viewer's clock, which may not be the one that a job's schedule follows. */
export function formatZonedTime(time: number, now?: number): string {
  const parts = new Intl.DateTimeFormat(undefined, { timeZoneName: "short" }).formatToParts(time);
  return `${formatTime(time, now)} ${parts.find(({ type }) => type === "timeZoneName")?.value}`;
}
