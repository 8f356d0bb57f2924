import { Copy, KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import type { WebhookView } from "../../gateway/contract/automation.ts";
import { useGateway } from "../data/connection.ts";
import { useUnavailable } from "../data/home.ts";
import { TextSetting } from "../settings/setting.tsx";
import { SettingGroup, SettingRow } from "../settings/setting-row.tsx";
import { type SettingChange, useSaveSettings, useSettings } from "../settings/use-setting.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { openDialog } from "../ui/dialog-host.tsx";
import { Switch } from "../ui/fields.tsx";
import { Notice } from "../ui/notice.tsx";
import { copyText, showError } from "../ui/toast.tsx";
import { TaskRow } from "./task-row.tsx";

const TOKEN_BYTES = 24;
const CODE = "rounded-md bg-ink/6 px-3 py-2 font-mono text-sm whitespace-pre-wrap wrap-anywhere";

function TokenDialog({ token, onClose }: { token: string; onClose(): void }): ReactNode {
  const footer = (
    <>
      <Button icon={Copy} onClick={() => copyText(token)}>
        Copy
      </Button>
      <Button variant="primary" onClick={onClose}>
        Done
      </Button>
    </>
  );
  const description = "Copy it now: it is not shown again. Whoever has it can talk to your agent.";
  return (
    <Dialog title="The webhook's token" description={description} footer={footer} onClose={onClose}>
      <code className={`${CODE} block select-all`}>{token}</code>
    </Dialog>
  );
}

export function Webhook({ webhook }: { webhook: WebhookView }): ReactNode {
  const { id, enabled, url, problem } = webhook;
  const gateway = useGateway();
  const save = useSaveSettings();
  const hasToken = Boolean(useSettings()?.values["hooks.token"]);
  const unavailable = useUnavailable("automate");

  async function saveWithNewToken(...changes: SettingChange[]): Promise<void> {
    const bytes = crypto.getRandomValues(new Uint8Array(TOKEN_BYTES));
    const token = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    await save(["hooks.token", token], ...changes);
    openDialog((close) => <TokenDialog token={token} onClose={close} />);
  }

  async function turn(on: boolean): Promise<void> {
    if (on) await gateway.call("automation.allow", { id });
    await (on && !hasToken ? saveWithNewToken : save)(["hooks.enabled", on]);
  }

  return (
    <SettingGroup title="Webhook" description="Lets other programs on this machine message the agent.">
      <SettingRow label="Accept requests" hint="Each request must carry the token.">
        {(control) => (
          <Switch
            {...control}
            disabled={Boolean(unavailable)}
            checked={enabled}
            onChange={(on) => turn(on).catch(showError)}
          />
        )}
      </SettingRow>
      {enabled && (
        <>
          <SettingRow label="Token" hint="A new one locks out whatever uses the old.">
            {() => (
              <Button icon={KeyRound} unavailable={unavailable} onClick={() => saveWithNewToken().catch(showError)}>
                Make a new token
              </Button>
            )}
          </SettingRow>
          <TextSetting path="hooks.port" form="number" label="Port" placeholder={url && new URL(url).port} />
          {problem && (
            <div className="px-4 py-3">
              <Notice tone="warning">The webhook is not listening. {problem}</Notice>
            </div>
          )}
          <TaskRow task={webhook} title="Requests" facts={[url ? `Listening at ${url}` : "Not listening"]}>
            {url && (
              <pre className={`${CODE} mb-1`}>
                {`curl ${url}/agent -H "Authorization: Bearer $TOKEN" \\\n  -d '{"message": "The build failed", "wait": true}'`}
              </pre>
            )}
          </TaskRow>
        </>
      )}
    </SettingGroup>
  );
}
