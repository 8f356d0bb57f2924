import { readJsonFile, writeJsonFile } from "../files/json-file.ts";
import { asNumber, asRecord } from "../shared/json.ts";
import { DAY } from "../shared/units.ts";

/** Servers get restarted with other windows, and one that grew never says so in an error. */
const TRUSTED_FOR_MS = 7 * DAY;

/** What a server has said of one of its models. */
export interface ModelFacts {
  /** The window that it gives the model. */
  window?: number;
  /** The window that the model was trained for: the most that Ollama gives when asked. */
  trainedWindow?: number;
  seesImages?: boolean;
  thinks?: boolean;
}

/** What servers have told us, kept in the cache so that the gauge is right after a restart. */
export class LearnedModels {
  readonly #path: string;
  #known?: Record<string, unknown>;

  constructor(path: string) {
    this.#path = path;
  }

  get(baseUrl: string, id: string): ModelFacts {
    const { window, trainedWindow, seesImages, thinks, at, stated } = asRecord(this.#load()[`${baseUrl} ${id}`]);
    if (!stated && Date.now() - (asNumber(at) ?? 0) >= TRUSTED_FOR_MS) return {};
    const asFlag = (value: unknown): boolean | undefined => (typeof value === "boolean" ? value : undefined);
    return {
      window: asNumber(window),
      trainedWindow: asNumber(trainedWindow),
      seesImages: asFlag(seesImages),
      thinks: asFlag(thinks),
    };
  }

  /**
   * Adds to what is known of each model, and returns whether any of it was news. What a server `stated` on being
   * asked holds until it is asked again; what was read from an error lapses.
   */
  async add(
    baseUrl: string,
    models: ({ id: string } & ModelFacts)[],
    { stated }: { stated: boolean },
  ): Promise<boolean> {
    let changed = false;
    for (const { id, ...facts } of models) {
      const known = this.get(baseUrl, id);
      const news = Object.entries(facts).filter(
        ([name, value]) => value !== undefined && value !== known[name as keyof ModelFacts],
      );
      if (news.length === 0) continue;
      this.#load()[`${baseUrl} ${id}`] = { ...known, ...Object.fromEntries(news), at: Date.now(), stated };
      changed = true;
    }
    if (changed) await writeJsonFile(this.#path, this.#known);
    return changed;
  }

  #load(): Record<string, unknown> {
    this.#known ??= readJsonFile(this.#path) ?? {};
    return this.#known;
  }
}
