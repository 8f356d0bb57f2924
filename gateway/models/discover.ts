import type { Discovery } from "../contract/models.ts";
import { classifyError } from "./classify-error.ts";
import { hideSecrets } from "./credentials.ts";
import { type CalledProvider, explainFailure } from "./explain-failure.ts";
import type { ModelFacts } from "./learned-models.ts";
import { askOllama, askWindow, isOllama, listServedModels, type ServerAddress } from "./local-server.ts";
import { ModelError } from "./model-error.ts";

/** Each costs a few requests to the server. */
const MAX_MODELS_ASKED = 20;

/** Asks a server for its models. What it says of them goes to `remember`, so that using one keeps the window shown. */
export async function discoverModels(
  server: ServerAddress,
  callee: CalledProvider,
  remember: (baseUrl: string, models: ({ id: string } & ModelFacts)[]) => Promise<void>,
): Promise<Discovery> {
  const models = await listServedModels(server);
  if (!Array.isArray(models)) {
    const failure = classifyError({ ...models, message: hideSecrets(models.message, server) });
    // Whatever it objects to in so plain a request, it is no server of this kind.
    if (failure.kind === "invalid-request") failure.kind = "not-found";
    throw new ModelError("", failure, explainFailure(failure, callee));
  }
  const ollama = callee.local && (await isOllama(server));
  for (const model of callee.local ? models.slice(0, MAX_MODELS_ASKED) : []) {
    model.window ??= await askWindow(server, model.id, { load: false });
    if (ollama) Object.assign(model, await askOllama(server, model.id));
  }
  await remember(server.baseUrl, models);
  return {
    baseUrl: server.baseUrl,
    api: ollama ? "ollama" : undefined,
    models: models.map(({ id, window }) => ({ id, window })),
  };
}
