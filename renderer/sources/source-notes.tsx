import type { ReactNode } from "react";
import { formatNumber } from "../../gateway/shared/format-number.ts";
import { usePrograms } from "../data/sources.ts";
import { showSettings } from "../settings/section.ts";
import { usePreferences } from "../state/preferences.ts";
import { Button } from "../ui/button.tsx";
import { Progress } from "../ui/progress.tsx";
import { listOffered } from "./source-filter.ts";

function Introduction({ names }: { names: string[] }): ReactNode {
  const dismiss = (): void => void usePreferences.setState({ programsIntroduced: true });
  const choose = (): void => {
    dismiss();
    showSettings("Agents");
  };
  return (
    <section aria-label="Agents found" className="m-2 rounded-lg border bg-raised p-2.5 text-sm">
      <p className="font-medium">Found {new Intl.ListFormat("en-GB").format(names)}</p>
      <p className="text-faint">Tidemark reads these sessions, and never writes to their files.</p>
      <div className="mt-2 flex gap-1">
        <Button size="small" onClick={dismiss}>
          Got it
        </Button>
        <Button size="small" variant="ghost" onClick={choose}>
          Choose agents
        </Button>
      </div>
    </section>
  );
}

/** Under the list: what was found, how far it has been read, and what could not be. */
export function SourceNotes(): ReactNode {
  const programs = usePrograms().filter(({ enabled }) => enabled);
  const introduced = usePreferences((preferences) => preferences.programsIntroduced);
  const names = listOffered(programs).map(({ name }) => name);
  const readings = programs.flatMap(({ reading }) => reading ?? []);
  const done = readings.reduce((sum, reading) => sum + reading.done, 0);
  const total = readings.reduce((sum, reading) => sum + reading.total, 0);
  return (
    <>
      {!introduced && names.length > 0 && <Introduction names={names} />}
      {programs
        .filter(({ problem }) => problem)
        .map(({ id, name, problem }) => (
          <button
            key={id}
            type="button"
            title={problem}
            className="truncate px-4 py-1.5 text-start text-xs text-warning hover:underline"
            onClick={() => showSettings("Agents")}
          >
            {name}: {problem}
          </button>
        ))}
      {total > 0 && (
        <div className="flex animate-appear-late items-center gap-3 px-4 py-1.5 text-xs text-faint">
          <span className="figures truncate">
            Reading {formatNumber(done)} of {formatNumber(total)}
          </span>
          <Progress label="Reading sessions" done={done} total={total} className="min-w-10 flex-1" />
        </div>
      )}
    </>
  );
}
