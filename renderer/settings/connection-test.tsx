import { CircleCheck, PlugZap } from "lucide-react";
import type { ReactNode } from "react";
import { useGatewayMutation } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { formatDuration, formatTokens } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";

export function ConnectionTest({ model }: { model: string }): ReactNode {
  const { data: result, isPending, mutate } = useGatewayMutation("models.test");
  const assumed = result?.ok && result.model.windowSource === "assumed";
  const doubtful = assumed || (result?.ok && result.warning);
  return (
    <div className="flex flex-col gap-2 px-4 py-3">
      <div className="flex items-center gap-6">
        <div className="flex-1">
          <p className="font-medium">Connection</p>
          <p className="text-sm text-faint">Sends the model one tiny request, and nothing from your sessions.</p>
        </div>
        <Button icon={PlugZap} busy={isPending} onClick={() => mutate({ model })}>
          Test
        </Button>
      </div>
      {result?.ok === false && <ErrorNotice error={result} />}
      {result?.ok && (
        <Notice tone={doubtful ? "warning" : "success"} icon={doubtful ? undefined : CircleCheck}>
          It answered in {formatDuration(result.latencyMs)}. Its window{" "}
          {assumed ? "is not known, and is taken to be" : "is"} {formatTokens(result.model.window)} tokens.{" "}
          {assumed && "If it is smaller, give its size below. "}
          {result.warning}
        </Notice>
      )}
    </div>
  );
}
