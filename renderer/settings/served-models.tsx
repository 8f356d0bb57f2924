import type { ReactNode } from "react";
import type { Discovery } from "../../gateway/contract/models.ts";
import { useUnavailable } from "../data/home.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { formatTokens } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { useAgentModel } from "./use-agent-model.ts";

interface ServedModelsProps {
  id: string;
  name: string;
  discovery: { data?: Discovery; error: Error | null };
}

/** What Find models found. */
export function ServedModels({ id, name, discovery: { data, error } }: ServedModelsProps): ReactNode {
  const unavailable = useUnavailable("configure");
  const { primary } = useAgentModel();
  if (error) return <ErrorNotice error={error} />;
  if (!data) return null;
  if (data.models.length === 0)
    return <Notice>The server answers, but has no models. Load one there, then find them again.</Notice>;
  return (
    <ul aria-label={`Models of ${name}`} className="max-h-56 overflow-y-auto rounded-md bg-inset p-1 ps-2.5">
      {data.models.map((model) => (
        <li key={model.id} className="flex h-7 items-center gap-3 text-sm">
          <span className="flex-1 truncate">{model.id}</span>
          {model.window && <span className="figures text-faint">{formatTokens(model.window)}</span>}
          <Button
            size="small"
            unavailable={primary.value === `${id}/${model.id}` ? "It is the model in use." : unavailable}
            onClick={() => primary.set(`${id}/${model.id}`)}
          >
            {primary.value === `${id}/${model.id}` ? "In use" : "Use"}
          </Button>
        </li>
      ))}
    </ul>
  );
}
