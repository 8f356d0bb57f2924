import type { ReactNode } from "react";
import { useGatewayMutation } from "../data/queries.ts";
import { ModelPicker } from "../settings/model-picker.tsx";
import { Button } from "../ui/button.tsx";
import { showError } from "../ui/toast.tsx";

export function ChooseModel({ sessionKey: key, onChosen }: { sessionKey: string; onChosen?(): unknown }): ReactNode {
  const { mutate, isPending } = useGatewayMutation("chat.send", {
    onSuccess: ({ outcome }) => (outcome?.error ? showError(outcome.error) : onChosen?.()),
  });
  return (
    <ModelPicker onChange={(ref) => mutate({ key, text: `/model ${ref}`, wait: true })}>
      <Button size="small" busy={isPending}>
        Choose another model
      </Button>
    </ModelPicker>
  );
}
