import type { ReactNode } from "react";
import { Splitter } from "../app/splitter.tsx";
import { useOpenSession } from "../data/use-open-session.ts";
import { INSPECTOR_TABS, showInspectorTab, useView } from "../state/view.ts";
import { InSlices } from "../ui/in-slices.tsx";
import { lazyPart } from "../ui/lazy-part.tsx";
import { Boundary } from "../ui/states.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { ContextTab } from "./context-tab.tsx";
import { EntryTab } from "./entry-tab.tsx";
import { TreeTab } from "./tree-tab.tsx";

const CompactionsTab = lazyPart(async () => (await import("../compaction/compactions-tab.tsx")).CompactionsTab);
const RulesTab = lazyPart(async () => (await import("../rules/rules-tab.tsx")).RulesTab);
const PreviewPane = lazyPart(async () => (await import("../compaction/preview-pane.tsx")).PreviewPane);

export function Inspector(): ReactNode {
  const { key, session } = useOpenSession();
  const tab = useView((view) => view.inspectorTab);
  const transcriptId = useView((view) => view.transcriptId);
  const previewing = useView((view) => view.preview !== undefined);
  const address = session && { key: session.key, transcriptId };

  return (
    <aside aria-label="Inspector" data-pane className="relative flex min-w-0 flex-col border-s bg-panel">
      {previewing && session ? (
        <PreviewPane key={key} session={session} />
      ) : (
        <Tabs label="Inspector" tabs={INSPECTOR_TABS} value={tab} onChange={showInspectorTab}>
          {session && address && (
            <Boundary key={`${key} ${transcriptId}`}>
              <InSlices>
                {tab === "context" && <ContextTab session={session} address={address} />}
                {tab === "rules" && <RulesTab sessionKey={session.key} />}
                {tab === "tree" && <TreeTab key={session.sessionId} address={address} />}
                {tab === "compactions" && <CompactionsTab session={session} />}
                {tab === "entry" && <EntryTab address={address} />}
              </InSlices>
            </Boundary>
          )}
        </Tabs>
      )}
      <Splitter pane="inspectorWidth" />
    </aside>
  );
}
