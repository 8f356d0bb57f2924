import { KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ProviderView } from "../../gateway/contract/models.ts";
import { useUnavailable } from "../data/home.ts";
import { Button } from "../ui/button.tsx";
import { openDialog } from "../ui/dialog-host.tsx";
import { Notice } from "../ui/notice.tsx";
import { Loaded } from "../ui/states.tsx";
import { ConnectionTest } from "./connection-test.tsx";
import { Fallbacks } from "./fallbacks.tsx";
import { askForKey } from "./key-dialog.tsx";
import { ModelSetting } from "./model-setting.tsx";
import { ProviderRow } from "./provider-row.tsx";
import { ServerDialog } from "./server-dialog.tsx";
import { TextSetting } from "./setting.tsx";
import { SettingGroup } from "./setting-row.tsx";
import { useAgentModel } from "./use-agent-model.ts";
import { lacksKey, USUAL_PROVIDERS, useProviders } from "./use-providers.ts";
import { useSettings } from "./use-setting.ts";

function AgentModel(): ReactNode {
  const { primary, fallbacks } = useAgentModel();
  const model = (primary.value as string | undefined) || undefined;
  const provider = useProviders().data?.find(({ id }) => model?.toLowerCase().startsWith(`${id}/`));
  const agents = (useSettings()?.values["agents.list"] ?? []) as { id: string; model?: unknown }[];
  const ownModel = agents.filter((agent) => agent.model).map(({ id }) => id);
  return (
    <SettingGroup
      title="The agent's model"
      description="Nothing is sent to any model but those chosen here or in a session."
    >
      <div>
        <ModelSetting
          setting={primary}
          label="Model"
          hint={
            ownModel.length > 0
              ? `These agents have their own: ${ownModel.join(", ")}.`
              : "Answers messages and writes summaries. A session can choose another."
          }
          none="None"
        />
        {!model && (
          <div className="px-4 pb-3">
            <Notice quiet tone="accent">
              To chat, add a key or a server below, then choose a model here.
            </Notice>
          </div>
        )}
        {provider && lacksKey(provider) && (
          <div className="px-4 pb-3">
            <Notice
              tone="warning"
              icon={KeyRound}
              actions={
                <Button size="small" onClick={() => askForKey(provider.id)}>
                  Add the key
                </Button>
              }
            >
              {provider.name} needs a key.
            </Notice>
          </div>
        )}
      </div>
      {model && <ConnectionTest key={`${model} ${provider?.revision}`} model={model} />}
      <Fallbacks setting={fallbacks} />
      <TextSetting
        path="agents.defaults.contextTokens"
        form="number"
        label="Largest context"
        hint="In tokens. Use less than the model's window, to spend less on each turn."
        placeholder="No limit"
      />
    </SettingGroup>
  );
}

function Providers({ providers }: { providers: ProviderView[] }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const origins = useSettings()?.origins ?? {};
  const isSetUp = ({ id, key, kind }: ProviderView): boolean =>
    key !== "none" || kind === "custom" || `models.providers.${id}.baseUrl` in origins;
  const presets = providers.filter((provider) => provider.kind === "local" && !isSetUp(provider));
  const others = providers.filter((provider) => !presets.includes(provider));
  const rest = others.filter((provider) => !isSetUp(provider));
  const usual = USUAL_PROVIDERS.flatMap((id) => rest.filter((provider) => provider.id === id));
  const unusual = rest.filter((provider) => !usual.includes(provider));
  const takenIds = others.map(({ id }) => id);
  const add = (
    <Button
      icon={Plus}
      unavailable={useUnavailable("configure")}
      onClick={() => openDialog((close) => <ServerDialog presets={presets} takenIds={takenIds} onClose={close} />)}
    >
      Add a server
    </Button>
  );
  return (
    <SettingGroup
      title="Providers"
      description="Give a provider's key, or add Ollama or any OpenAI-compatible server."
      actions={add}
    >
      {[...others.filter(isSetUp), ...usual, ...(showsAll ? unusual : [])].map((provider) => (
        <ProviderRow key={provider.id} provider={provider} />
      ))}
      <div className="px-1.5 py-1.5">
        <Button variant="ghost" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? "Show fewer" : `Show ${unusual.length} more providers`}
        </Button>
      </div>
    </SettingGroup>
  );
}

export function ModelsSection(): ReactNode {
  return (
    <>
      <AgentModel />
      <Loaded query={useProviders()} label="Reading the catalogue">
        {(providers) => <Providers providers={providers} />}
      </Loaded>
    </>
  );
}
