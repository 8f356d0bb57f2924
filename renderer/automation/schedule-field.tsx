import type { ReactNode } from "react";
import { jobSchedule, type Schedule } from "../../gateway/contract/automation.ts";
import { chooseUnit } from "../../gateway/shared/schedule-words.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { Field, Select, TextField } from "../ui/fields.tsx";
import { formatZonedTime } from "./zoned-time.ts";

const HOUR = 3_600_000;
const KINDS = [
  { value: "daily", title: "Every day" },
  { value: "weekdays", title: "On weekdays" },
  { value: "every", title: "At an interval" },
  { value: "at", title: "Once" },
  { value: "cron", title: "By a cron pattern" },
] as const;
const UNITS = [
  { value: String(HOUR / 60), title: "minutes" },
  { value: String(HOUR), title: "hours" },
  { value: String(HOUR * 24), title: "days" },
];

/** What is typed for each kind, so that trying another kind loses nothing. */
export interface ScheduleForm {
  kind: (typeof KINDS)[number]["value"];
  time: string;
  count: string;
  unit: string;
  at: string;
  pattern: string;
  timeZone?: string;
}

function localInput(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function formOf(schedule?: Schedule): ScheduleForm {
  const blank = { time: "09:00", count: "1", unit: String(HOUR), at: localInput(Date.now() + HOUR) };
  const form: ScheduleForm = { ...blank, kind: "daily", pattern: "0 9 * * 1" };
  // The gateway may be in another zone, and nine o'clock means the user's.
  if (!schedule) return { ...form, timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone };
  if (schedule.kind === "at") return { ...form, kind: "at", at: localInput(schedule.at) };
  if (schedule.kind === "every") {
    const unit = Math.max(chooseUnit(schedule.everyMs), HOUR / 60);
    return { ...form, kind: "every", count: String(schedule.everyMs / unit), unit: String(unit) };
  }
  const [, minute = "", hour = "", days] = /^(\d+) (\d+) \* \* (\*|1-5)$/.exec(schedule.pattern) ?? [];
  if (!days) return { ...form, ...schedule };
  const time = `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  return { ...form, ...schedule, kind: days === "*" ? "daily" : "weekdays", time };
}

/** Undefined while a field is empty or out of range. */
export function scheduleOf({ kind, time, count, unit, at, pattern, timeZone }: ScheduleForm): Schedule | undefined {
  const [hour, minute] = time.split(":").map(Number);
  const onDays = (days: string): unknown =>
    time && { kind: "cron", pattern: `${minute} ${hour} * * ${days}`, timeZone };
  const schedules = {
    daily: onDays("*"),
    weekdays: onDays("1-5"),
    every: { kind, everyMs: Math.round(Number(count) * Number(unit)) },
    at: { kind, at: Date.parse(at) },
    cron: { kind, pattern, timeZone },
  };
  return jobSchedule.safeParse(schedules[kind]).data;
}

function listZones(chosen: string | undefined): { value: string; title: string }[] {
  const zones = [...new Set([chosen || "UTC", "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();
  return [{ value: "", title: "Wherever Tidemark runs" }, ...zones.map((zone) => ({ value: zone, title: zone }))];
}

export function ScheduleField({
  form,
  onChange,
}: {
  form: ScheduleForm;
  onChange(form: ScheduleForm): void;
}): ReactNode {
  const schedule = scheduleOf(form);
  const preview = useGatewayQuery("cron.preview", schedule && { schedule }, { gcTime: 0 });
  const bind = (name: "time" | "count" | "at" | "pattern"): Parameters<typeof TextField>[0] => ({
    value: form[name],
    onChange: (event) => onChange({ ...form, [name]: event.target.value }),
  });
  const incomplete = form.kind === "every" ? "The interval should be from a minute to a year." : "Fill in the time.";
  const error = schedule ? preview.error?.message : incomplete;
  const coming = preview.data?.map((time) => formatZonedTime(time)).join(" · ");

  return (
    <div className="flex flex-col gap-1">
      <div className="grid grid-cols-2 gap-3">
        <Field label="When">
          <Select options={KINDS} value={form.kind} onChange={(kind) => onChange({ ...form, kind })} />
        </Field>
        {(form.kind === "daily" || form.kind === "weekdays") && (
          <Field label="Time">
            <TextField type="time" {...bind("time")} />
          </Field>
        )}
        {form.kind === "every" && (
          <div className="grid grid-cols-2 items-end gap-2">
            <Field label="Every">
              <TextField inputMode="decimal" {...bind("count")} />
            </Field>
            <Select
              aria-label="Unit"
              options={UNITS}
              value={form.unit}
              onChange={(unit) => onChange({ ...form, unit })}
            />
          </div>
        )}
        {form.kind === "at" && (
          <Field label="Date and time">
            <TextField type="datetime-local" {...bind("at")} />
          </Field>
        )}
        {form.kind === "cron" && (
          <Field label="Pattern">
            <TextField className="font-mono" placeholder="minute hour day month weekday" {...bind("pattern")} />
          </Field>
        )}
        {form.kind !== "every" && form.kind !== "at" && (
          <div className="col-span-2">
            <Field label="Zone">
              <Select
                options={listZones(form.timeZone)}
                value={form.timeZone ?? ""}
                onChange={(zone) => onChange({ ...form, timeZone: zone || undefined })}
              />
            </Field>
          </div>
        )}
      </div>
      <p aria-live="polite" className={error ? "text-sm text-danger" : "min-h-lh text-sm text-faint"}>
        {error ?? (coming && `Next: ${coming}`)}
      </p>
    </div>
  );
}
