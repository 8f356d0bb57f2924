import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import type { ServedModel } from "../../gateway/contract/models.ts";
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

/** Asks a server for its models and saves it with them. One that does not answer leaves nothing behind. */
export function useAddServer(): UseMutationResult<ServedModel[], Error, NewServer> {
  const gateway = useGateway();
  const save = useSaveSettings();
  const { primary } = useAgentModel();

  async function add({ id, baseUrl, key, modelId }: NewServer): Promise<ServedModel[]> {
    const path = ["models", "providers", id];
    const saveModels = (address: string, models: ServedModel[]): Promise<void> =>
      save([
        path,
        { baseUrl: address, models: models.map((model) => ({ id: model.id, contextWindow: model.window })) },
      ]);
    // The gateway sends a key only to the address that is saved for it, so the address is saved first.
    await saveModels(baseUrl, []);
    let keyStored = false;
    try {
      // Keys are shared by all homes. Another server's must be neither replaced nor sent here.
      const providers = await gateway.call("models.providers", {});
      if (providers.some((provider) => provider.id === id && provider.key === "stored")) {
        throw new Error(`A key is stored for a server called ${id} in another home. Choose another name.`);
      }
      if (key) await gateway.call("models.setKey", { provider: id, key });
      keyStored = key !== "";
      const found = modelId
        ? { baseUrl, models: [{ id: modelId }] }
        : await gateway.call("models.discover", { provider: id });
      const [first] = found.models;
      if (!first) throw new Error(`The server at ${found.baseUrl} has no models. Load one there, or name it below.`);
      await saveModels(found.baseUrl, found.models);
      if (!primary.value && found.models.length === 1) await primary.set(`${id}/${first.id}`);
      return found.models;
    } catch (error) {
      await save([path, null]);
      if (keyStored) await gateway.call("models.removeKey", { provider: id });
      throw error;
    }
  }
  return useMutation({ mutationFn: add, gcTime: 0 });
}
