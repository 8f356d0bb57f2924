import { existsSync, lstatSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { GatewayError, messageOf } from "../../contract/errors.ts";
import type { PlannedChange } from "../../contract/protect.ts";
import { replaceUserFile } from "../../files/durable.ts";
import { parseRecord, textIn } from "../../shared/json.ts";
import type { Program } from "../../sources/program.ts";
import { locateProgram, type Protector, type ProtectorEnvironment } from "../protector.ts";
import { readIfPresent } from "../runtime/files.ts";
import { type OriginalState, prepareFor, readBefore, removeMade } from "../undo.ts";
import {
  findNode,
  LAUNCHER,
  LOADER,
  LOADER_SOURCE,
  NO_NODE,
  OUR_COMMAND,
  writeCommand,
  writeLauncher,
} from "./launcher.ts";
import { type Path, SettingsText } from "./settings-text.ts";

const EVENTS = ["SessionStart", "PreCompact", "UserPromptSubmit"];
const CONTAINERS: Path[] = [...EVENTS.map((event) => ["hooks", event]), ["hooks"]];
const NO_SETTINGS = "{\n}\n";
/** The hook gives up after two seconds by itself. This is for one that cannot even do that. */
const TIMEOUT_SECONDS = 3;

/** Where one of our hooks stands in the file. */
export interface HookPlace {
  event: string;
  group: number;
  index: number;
  /** No hook of the user's shares its group. */
  isAlone: boolean;
}

export interface FileEdit {
  change: PlannedChange;
  /** Undefined deletes the file. */
  text: string | undefined;
}

export interface HookSetup {
  program: Program;
  /** The file in the program's folder that lists hooks. */
  fileName: string;
  readsByteOrderMark?: boolean;
  /** Further fields of each of our hooks. */
  fields?: Record<string, unknown>;
  /** What to know on switching it on. */
  notes: string[];
  /** What keeps the program from running these hooks, and what the user can do about it. */
  findAction(file: string, settings: SettingsText, places: HookPlace[]): string | undefined;
  /** What the program has itself written about our hooks, which goes when they do. */
  planCleanUp?(file: string, places: HookPlace[]): FileEdit[];
}

/** For the programs that list their hooks in a JSON file, which all do in one shape. */
export function protectByHooks(setup: HookSetup, surroundings: ProtectorEnvironment): Protector {
  const { id, name } = setup.program;
  const { home, folder } = locateProgram(setup.program, surroundings);
  const file = join(home, setup.fileName);
  const command = writeCommand(folder);
  const group = { hooks: [{ type: "command", command, timeout: TIMEOUT_SECONDS, ...setup.fields }] };

  function read(): { text: string | undefined; settings: SettingsText } {
    const text = readIfPresent(file);
    try {
      const settings = new SettingsText(text?.trim() ? text : NO_SETTINGS);
      for (const path of [[], ...CONTAINERS.toReversed()]) {
        const wanted = path.length === 2 ? "Array" : "Object";
        if ((settings.typeAt(path) ?? wanted) !== wanted)
          throw new Error(`${path.join(".") || "It"} should be an ${wanted.toLowerCase()}.`);
      }
      return { text, settings };
    } catch (error) {
      throw new GatewayError(
        "config",
        `${file} cannot be read, so it is left alone. Mend it first: ${messageOf(error)}`,
      );
    }
  }

  function isInstalled(settings: SettingsText): boolean {
    const places = findOurs(settings);
    const isCurrent = (place: HookPlace): boolean => settings.scalarAt([...pathOf(place), "command"]) === command;
    return EVENTS.every((event) => places.some((place) => place.event === event && isCurrent(place)));
  }

  function findAction(settings: SettingsText): string | undefined {
    if (parseRecord(setup.readsByteOrderMark ? settings.text.trim() : settings.text))
      return setup.findAction(file, settings, findOurs(settings));
    const faults = `comments${setup.readsByteOrderMark ? "" : ", a byte order mark"} or a comma before a closing bracket`;
    return `${name} ignores all of ${file} while it has ${faults}. Save it as plain JSON.`;
  }

  function planOn(): { edits: FileEdit[]; before?: OriginalState } {
    const { text, settings } = read();
    if (isInstalled(settings)) return { edits: [] };
    // Those of a Tidemark whose folder was elsewhere, or what is left after an edit by hand.
    const stale = findOurs(settings);
    const before: OriginalState = {
      blank: text?.trim() ? undefined : (text ?? null),
      present: CONTAINERS.filter((path) => settings.typeAt(path)).map(String),
    };
    let edited = removeHooks(settings, stale);
    if (!edited.typeAt(["hooks"]))
      edited = edited.append([], Object.fromEntries(EVENTS.map((event) => [event, [group]])), "hooks");
    else
      for (const event of EVENTS)
        edited = edited.typeAt(["hooks", event])
          ? edited.append(["hooks", event], group)
          : edited.append(["hooks"], [group], event);
    const change: PlannedChange = {
      action: text === undefined ? "create" : "edit",
      target: file,
      purpose: "Three hooks, which run when a session starts, around a compaction, and before each prompt.",
      added: JSON.stringify({ hooks: Object.fromEntries(EVENTS.map((event) => [event, [group]])) }, null, 2),
      removed: quoteHooks(settings, stale) || undefined,
    };
    const edits = [{ change, text: edited.text }, ...(setup.planCleanUp?.(file, stale) ?? [])];
    return { edits, before: stale.length > 0 ? readBefore(folder) : before };
  }

  function planOff(): FileEdit[] {
    const { settings } = read();
    const places = findOurs(settings);
    if (places.length === 0) return [];
    const { blank, present = [] } = readBefore(folder);
    let edited = removeHooks(settings, places);
    for (const path of CONTAINERS)
      if (edited.typeAt(path) && edited.countAt(path) === 0 && !present.includes(String(path)))
        edited = edited.remove(path);
    const text = blank !== undefined && /^\s*\{\s*\}\s*$/.test(edited.text) ? (blank ?? undefined) : edited.text;
    const [purpose, removed] = ["Tidemark's hooks.", quoteHooks(settings, places)];
    const change: PlannedChange = { action: text === undefined ? "delete" : "edit", target: file, purpose, removed };
    return [{ change, text }, ...(setup.planCleanUp?.(file, places) ?? [])];
  }

  return {
    id,
    name,
    folder,
    isStoredByHost: true,
    listFiles: async () => ({
      [LOADER]: LOADER_SOURCE,
      [LAUNCHER]: writeLauncher(folder, await findNode(surroundings.env)),
    }),
    async inspect() {
      const { settings } = read();
      const installed = isInstalled(settings);
      const action = installed ? findAction(settings) : undefined;
      return { found: existsSync(home), installed, action };
    },
    async plan(on) {
      try {
        if (!existsSync(file) && lstatSync(file, { throwIfNoEntry: false }) && on)
          throw new Error(`${file} is a link to a file that is not there. Mend it first.`);
        const changes = (on ? planOn().edits : planOff()).map(({ change }) => change);
        if (on && !(await findNode(surroundings.env)))
          throw new Error(
            `${name}'s hooks need Node.js, which Tidemark's app cannot stand in for. ${NO_NODE}, and try again.`,
          );
        return { changes, notes: on && changes.length > 0 ? setup.notes : [] };
      } catch (error) {
        return { changes: [], notes: [], obstacle: messageOf(error) };
      }
    },
    async apply(on) {
      const { edits, before } = on ? planOn() : { edits: planOff(), before: undefined };
      if (before) await prepareFor(file, folder, before);
      // Planned again, so that nothing that the program has saved meanwhile is lost.
      for (const { change, text } of before ? planOn().edits : edits) {
        const { target } = change;
        if (text === undefined) await removeMade(target, readBefore(folder));
        else await replaceUserFile(existsSync(target) ? realpathSync(target) : target, text);
      }
    },
  };
}

function pathOf({ event, group, index }: HookPlace): Path {
  return ["hooks", event, group, "hooks", index];
}

function findOurs(settings: SettingsText): HookPlace[] {
  const count = (path: Path): number[] => Array.from({ length: settings.countAt(path) }, (_, at) => at);
  return EVENTS.flatMap((event) =>
    count(["hooks", event]).flatMap((group) =>
      count(["hooks", event, group, "hooks"])
        .map((index, _at, all) => ({ event, group, index, isAlone: all.length === 1 }))
        .filter((place) => OUR_COMMAND.test(textIn(settings.scalarAt([...pathOf(place), "command"])))),
    ),
  );
}

function removeHooks(settings: SettingsText, places: HookPlace[]): SettingsText {
  return places.reduceRight((edited, place) => edited.remove(pathOf(place).slice(0, place.isAlone ? 3 : 5)), settings);
}

function quoteHooks(settings: SettingsText, places: HookPlace[]): string {
  return places
    .map((place) => `${place.event}: ${settings.sourceAt(pathOf(place)).replace(/\s*\n\s*/g, " ")}`)
    .join("\n");
}
