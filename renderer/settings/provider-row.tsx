import { Ellipsis, KeyRound, Pencil, Plus, RefreshCw, Trash2 } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import type { ProviderView } from "../../gateway/contract/models.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { useUnavailable } from "../data/home.ts";
import { useGatewayMutation, useGatewayQuery } from "../data/queries.ts";
import { Badge } from "../ui/badge.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { confirm } from "../ui/dialog-host.tsx";
import { Menu, MenuItems } from "../ui/menu.tsx";
import { editServer } from "./edit-server-dialog.tsx";
import { askForKey } from "./key-dialog.tsx";
import { ServedModels } from "./served-models.tsx";
import { TextSetting } from "./setting.tsx";
import { useAgentModel } from "./use-agent-model.ts";
import { MODEL_EVENTS } from "./use-providers.ts";
import { useSaveSettings, useSettings } from "./use-setting.ts";

function describeKey({ key, keyVariable }: ProviderView): string | undefined {
  return { stored: "Key stored", environment: `Key from ${keyVariable}`, config: "Key from config", none: undefined }[
    key
  ];
}

export function ProviderRow({ provider }: { provider: ProviderView }): ReactNode {
  const { id, name, kind, baseUrl, modelCount } = provider;
  const origin = useSettings()?.origins[`models.providers.${id}.baseUrl`];
  const unavailable = useUnavailable("configure");
  const save = useSaveSettings();
  const { withoutProvider } = useAgentModel();
  const discovery = useGatewayMutation("models.discover", { onError: undefined });
  const { reset: forgetDiscovery } = discovery;
  // What it found is out of date once its key or address changes.
  useEffect(forgetDiscovery, [provider.revision]);
  const removeKey = useGatewayMutation("models.removeKey");
  const namedKeys =
    useGatewayQuery("models.keys", {}, MODEL_EVENTS).data?.filter((key) => key.startsWith(`${id}:`)) ?? [];
  const keySource = describeKey(provider);
  const isServer = kind !== "catalogue";

  async function forgetKey(keyId: string, title: string): Promise<void> {
    const description = "It is removed for every data folder.";
    if (await confirm({ title, description, action: "Remove", danger: true })) {
      removeKey.mutate({ provider: keyId });
    }
  }

  async function removeServer(): Promise<void> {
    const description =
      "Its key goes too, and its models leave the fallbacks. Sessions that use one will need another model.";
    if (!(await confirm({ title: `Remove ${name}?`, description, action: "Remove", danger: true }))) return;
    await save([["models", "providers", id], null], ...(isServer ? withoutProvider(id) : []));
    // A later server of the same name must not be sent this one's key.
    if (isServer && provider.key === "stored") removeKey.mutate({ provider: id });
    if (isServer) for (const key of namedKeys) removeKey.mutate({ provider: key });
  }

  const actions = [
    (isServer || origin) && {
      title: "Edit the server…",
      detail: "Its address, and whether its models see images",
      icon: Pencil,
      unavailable,
      run: () => editServer(id),
    },
    {
      title: "Add a named key…",
      detail: "For a session to choose with /auth",
      icon: Plus,
      run: () => askForKey(provider.id, { named: true }),
    },
    provider.key === "stored" && {
      title: "Remove the key",
      icon: KeyRound,
      run: () => forgetKey(id, `Remove the key for ${name}?`),
    },
    ...namedKeys.map((key) => ({
      title: `Remove the key ${key}`,
      icon: KeyRound,
      run: () => forgetKey(key, `Remove the key ${key}?`),
    })),
    origin && {
      title: "Remove the server",
      icon: Trash2,
      danger: true,
      unavailable:
        origin === "openclaw.json" ? "It is set in openclaw.json, which Tidemark never changes." : unavailable,
      run: removeServer,
    },
  ];
  return (
    <fieldset aria-label={name} className="flex min-w-0 flex-col gap-2 px-4 py-2.5">
      <div className="flex items-center gap-1.5">
        <div className="min-w-0 flex-1">
          <p className="flex flex-wrap items-center gap-x-2 font-medium">
            {name}
            {keySource && <Badge tone="success">{keySource}</Badge>}
            {namedKeys.map((key) => (
              <Badge key={key}>{key}</Badge>
            ))}
            {origin && <Badge tone={origin === "tidemark.json" ? "accent" : "neutral"}>{origin}</Badge>}
          </p>
          <p className="truncate text-sm text-faint">
            {[formatCount(modelCount, "model"), (isServer || origin) && baseUrl].filter(Boolean).join(" · ")}
          </p>
        </div>
        {isServer && (
          <Button
            size="small"
            icon={RefreshCw}
            busy={discovery.isPending}
            onClick={() => discovery.mutate({ provider: id })}
          >
            Find models
          </Button>
        )}
        <Button
          size="small"
          unavailable={provider.key === "config" ? "The key in config would be used before it." : undefined}
          onClick={() => askForKey(provider.id)}
        >
          {provider.key === "stored" ? "Replace the key" : "Add a key"}
        </Button>
        <Menu trigger={<IconButton size="small" icon={Ellipsis} label={`More for ${name}`} />}>
          <MenuItems actions={actions} />
        </Menu>
      </div>
      {isServer && (
        <div className="-mx-4 -my-2.5">
          <TextSetting
            path={["models", "providers", id, "contextWindow"]}
            form="number"
            label={`Context window on ${name}`}
            hint="In tokens, for models that have none in config. Ollama is asked for this much; other servers may give less."
            placeholder="Automatic"
          />
        </div>
      )}
      <ServedModels id={id} name={name} discovery={discovery} />
    </fieldset>
  );
}
