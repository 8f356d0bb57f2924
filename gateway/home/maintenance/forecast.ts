import { changeSettings, type SettingChange } from "../../config/settings.ts";
import type { CleanupForecast, CleanupItem } from "../../contract/maintenance.ts";
import { isAutomatic, isAutomaticWith } from "./automatic.ts";
import { describePlan, planHome } from "./cleanup.ts";
import { describeDuration, describeSize, type Policy, resolvePolicy } from "./policy.ts";
import type { MaintenanceParts } from "./stores.ts";

/** What automatic cleanup would do after a change of settings, beyond what it does now. Nothing is saved. */
export async function forecastCleanup(
  keeper: MaintenanceParts,
  change: SettingChange,
  openedAt: number,
): Promise<CleanupForecast> {
  const { core } = keeper;
  const overlay = changeSettings(core.config.layers().overlay, [change]);
  const changed = core.config.checkOverlay(overlay);
  if (!isAutomaticWith(core, changed, overlay)) return { items: [], warnings: [] };
  const [before, after] = [isAutomatic(core) ? resolvePolicy(core.config.get()) : undefined, resolvePolicy(changed)];

  async function listItems(policy: Policy): Promise<CleanupItem[]> {
    const plan = await planHome(keeper, { openedAt, afterWrites: { touched: new Map() } }, policy);
    return (await describePlan(core, plan, { mode: "enforce", dryRun: true })).items;
  }
  const identify = ({ action, agentId, key, title }: CleanupItem): string => [action, agentId, key ?? title].join();
  const dueAnyway = new Set(before ? (await listItems(before)).map(identify) : []);
  const items = (await listItems(after)).filter((item) => !dueAnyway.has(identify(item)));
  return { items, warnings: describeTightening(before, after) };
}

/** In words, since "6m" is easily meant as months and "500" as megabytes. */
function describeTightening(before: Policy | undefined, after: Policy): string[] {
  const limits: [read: (policy: Policy) => number | undefined, describe: (limit: number) => string][] = [
    [({ pruneAfter }) => pruneAfter, (limit) => `Sessions unused for ${describeDuration(limit)} will go to the Trash.`],
    [
      ({ retention }) => retention.personal,
      (limit) => `Whatever is in the Trash will be erased for good after ${describeDuration(limit)}.`,
    ],
    [
      ({ disk }) => disk?.maxBytes,
      (limit) =>
        `Over ${describeSize(limit)}, the oldest sessions will go to the Trash, and be erased for good after a day.`,
    ],
  ];
  return limits.flatMap(([read, describe]) => {
    const limit = read(after) ?? Infinity;
    return limit < ((before && read(before)) ?? Infinity) ? [describe(limit)] : [];
  });
}
