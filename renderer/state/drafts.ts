import { create } from "zustand";
import { messageOf } from "../../gateway/contract/errors.ts";
import { showError } from "../ui/toast.tsx";

/** Whatever the user has written and not yet sent or saved, by id. Undefined stands for one that was discarded. */
export type Drafts = Record<string, unknown>;

const TABLE = "drafts";

/** Every tab sees the same drafts. Each is stored by itself, so that one tab never writes over another's. */
export const useDrafts = create<Drafts>(() => ({}));
export const useDraftsLoaded = create(() => false);

const otherTabs = new BroadcastChannel(TABLE);
otherTabs.onmessage = ({ data }: MessageEvent<Drafts>) => useDrafts.setState(data);

// Unlike localStorage, IndexedDB has room for images, and writes at once, so that a crash loses nothing.
const database = new Promise<IDBDatabase>((resolve, reject) => {
  const opening = indexedDB.open("tidemark");
  opening.onupgradeneeded = () => opening.result.createObjectStore(TABLE, { keyPath: "id" });
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => reject(opening.error);
});

async function transact<Result>(use: (table: IDBObjectStore) => Result): Promise<Result> {
  const transaction = (await database).transaction(TABLE, "readwrite");
  const result = use(transaction.objectStore(TABLE));
  // Left to commit by itself, it would be lost to a reload that came first.
  transaction.commit();
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(result);
    transaction.onabort = () => reject(transaction.error);
  });
}

function warn(error: unknown): void {
  showError(`What you type cannot be stored, so send or copy it before closing this window. ${messageOf(error)}`);
}

/** Changes several drafts as one. They show at once; the promise says when they are stored, and never rejects. */
export function saveDrafts(changes: Drafts): Promise<void> {
  useDrafts.setState(changes);
  otherTabs.postMessage(changes);
  return transact((table) => {
    for (const [id, value] of Object.entries(changes)) {
      if (value === undefined) table.delete(id);
      else table.put({ id, value });
    }
  }).catch(warn);
}

/** Like `useState`, but the value outlives a reload and a crash, until it is set to undefined. Keep no key in it. */
export function useDraft<Value>(id: string): [Value | undefined, (value: Value | undefined) => void] {
  return [useDrafts((drafts) => drafts[id] as Value | undefined), (value) => void saveDrafts({ [id]: value })];
}

async function loadDrafts(): Promise<void> {
  const { result: rows } = await transact((table) => table.getAll());
  useDrafts.setState((newer) => ({ ...Object.fromEntries(rows.map(({ id, value }) => [id, value])), ...newer }));
  // Version 0.1 kept the composer's texts here, under the ids that they still have.
  const earlier = localStorage.getItem("drafts");
  if (earlier) await saveDrafts(JSON.parse(earlier).state);
  localStorage.removeItem("drafts");
}

void loadDrafts()
  .catch(warn)
  .finally(() => useDraftsLoaded.setState(true));
