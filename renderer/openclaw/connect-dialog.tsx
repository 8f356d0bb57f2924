import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import type { RemoteAddress } from "../../gateway/contract/desktop.ts";
import { useDesktop } from "../data/connection.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Explanation } from "../ui/explanation.tsx";
import { Field, Select, TextField } from "../ui/fields.tsx";
import { Notice } from "../ui/notice.tsx";

type ServerKind = RemoteAddress["kind"];

const LAST_ADDRESS = "tidemark.lastGateway";
const KINDS = [
  { value: "openclaw", title: "OpenClaw" },
  { value: "tidemark", title: "Tidemark (tidemark serve)" },
] as const;
const HINTS: Record<ServerKind, { example: string; address: string; token: string }> = {
  openclaw: {
    example: "wss://openclaw.example.com",
    address: "A wss:// address, or ws://127.0.0.1:18789 through an SSH tunnel.",
    token: "gateway.auth.token in its openclaw.json. Not needed once this computer is paired.",
  },
  tidemark: {
    example: "https://tidemark.example.com",
    address: "The address that tidemark serve printed.",
    token: "Not needed if the address ends in one.",
  },
};

function lastAddress(): RemoteAddress {
  const [kind, url = ""] = localStorage.getItem(LAST_ADDRESS)?.split(" ") ?? [];
  return { kind: kind === "tidemark" ? kind : "openclaw", url };
}

export function ConnectDialog({ onClose }: { onClose(): void }): ReactNode {
  const desktop = useDesktop();
  const form = useId();
  const [{ kind, url }, setAddress] = useState(lastAddress);
  const [token, setToken] = useState("");
  const connect = useMutation({
    async mutationFn() {
      const typed = url.trim();
      if (!/^(?:ws|http)s?:\/\//i.test(typed) || !URL.canParse(typed)) {
        throw new Error(`Give the whole address, such as ${HINTS[kind].example}.`);
      }
      // A pasted address may carry the token, which is never kept here.
      const { origin, pathname } = new URL(typed);
      localStorage.setItem(LAST_ADDRESS, `${kind} ${origin}${pathname.replace(/\/$/, "")}`);
      await desktop?.call("connect", { kind, url: typed, token: token.trim() || undefined });
      onClose();
    },
  });
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" form={form} variant="primary" busy={connect.isPending}>
        Connect
      </Button>
    </>
  );
  return (
    <Dialog
      title="Connect to a server"
      description="Work with sessions that are kept on another computer."
      footer={footer}
      onClose={onClose}
    >
      <form
        id={form}
        className="flex flex-col gap-3"
        onSubmit={(event) => {
          event.preventDefault();
          connect.mutate();
        }}
      >
        <Field label="Program">
          <Select options={KINDS} value={kind} onChange={(chosen) => setAddress({ kind: chosen, url })} />
        </Field>
        <Field label="Address" hint={HINTS[kind].address}>
          <TextField
            autoFocus
            dir="ltr"
            value={url}
            placeholder={HINTS[kind].example}
            onChange={(event) => setAddress({ kind, url: event.target.value })}
          />
        </Field>
        <Field label="Token" hint={HINTS[kind].token}>
          <TextField type="password" value={token} onChange={(event) => setToken(event.target.value)} />
        </Field>
        {connect.error ? (
          <Notice tone="danger">
            <Explanation text={connect.error.message} />
          </Notice>
        ) : (
          kind === "openclaw" && (
            <Notice quiet>
              The first time, OpenClaw's owner must approve this computer. The command to run on its host will be shown
              here.
            </Notice>
          )
        )}
      </form>
    </Dialog>
  );
}
