import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { GatewayError } from "../../gateway/contract/errors.ts";
import type { Discovery, ServedModel } from "../../gateway/contract/models.ts";
import { useGateway } from "../data/connection.ts";
import { useAgentModel } from "./use-agent-model.ts";
import { useSaveSettings } from "./use-setting.ts";

export interface NewServer {
  id: string;
  baseUrl: string;
  key: string;
  /** For a server that does not list its models. */
  modelId: string;
}

/** Asks a server for its models, and only then saves it with them. Closing the form meanwhile leaves nothing behind. */
export function useAddServer(): UseMutationResult<ServedModel[], Error, NewServer> {
  const gateway = useGateway();
  const save = useSaveSettings();
  const { primary } = useAgentModel();
  const isOpen = useRef(false);
  useEffect(() => {
    isOpen.current = true;
    return () => {
      isOpen.current = false;
    };
  }, []);

  async function add({ id, baseUrl, key, modelId }: NewServer): Promise<ServedModel[]> {
    // Keys are shared by all homes. Another server's must be neither replaced nor sent here.
    if ((await gateway.call("models.keys", {})).includes(id)) {
      throw new GatewayError(
        "conflict",
        `A key is stored for a server called ${id} in another data folder. Choose another name.`,
      );
    }
    const found: Discovery = modelId
      ? { baseUrl, models: [{ id: modelId }] }
      : await gateway.call("models.discover", { baseUrl, apiKey: key || undefined });
    if (!isOpen.current) throw new GatewayError("cancelled", "Nothing was added.");
    const [first] = found.models;
    if (!first) {
      throw new GatewayError(
        "model",
        `The server at ${found.baseUrl} has no models. Load one there, or name it below.`,
      );
    }
    // Ollama is asked for the window in config, so saving the one that it happens to run at would pin it there.
    const models = found.models.map((model) => ({ id: model.id, contextWindow: found.api ? undefined : model.window }));
    if (key) await gateway.call("models.setKey", { provider: id, key });
    try {
      await save([["models", "providers", id], { baseUrl: found.baseUrl, api: found.api, models }]);
    } catch (error) {
      if (key) await gateway.call("models.removeKey", { provider: id });
      throw error;
    }
    if (!primary.value && models.length === 1) await primary.set(`${id}/${first.id}`);
    return found.models;
  }
  return useMutation({ mutationFn: add, gcTime: 0 });
}
