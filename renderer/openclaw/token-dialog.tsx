import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import { useGateway } from "../data/connection.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field, TextField } from "../ui/fields.tsx";

/** For a gateway whose token is not in its home's config. */
export function TokenDialog({ onClose }: { onClose(): void }): ReactNode {
  const gateway = useGateway();
  const form = useId();
  const [token, setToken] = useState("");
  const connect = useMutation({ mutationFn: () => gateway.call("openclaw.connect", { token }), onSuccess: onClose });
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" form={form} variant="primary" busy={connect.isPending} disabled={!token.trim()}>
        Connect
      </Button>
    </>
  );
  return (
    <Dialog
      title="OpenClaw's token"
      description="It goes only to the gateway on this data folder, and is not saved."
      footer={footer}
      onClose={onClose}
    >
      <form
        id={form}
        onSubmit={(event) => {
          event.preventDefault();
          connect.mutate();
        }}
      >
        <Field label="Token or password" error={connect.error?.message.replaceAll("`", "")}>
          <TextField type="password" value={token} onChange={(event) => setToken(event.target.value)} />
        </Field>
      </form>
    </Dialog>
  );
}
