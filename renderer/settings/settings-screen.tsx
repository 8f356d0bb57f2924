import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { useUnavailable } from "../data/home.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { ProtectionSection } from "../protect/protection-section.tsx";
import { AgentsSection } from "../sources/agents-section.tsx";
import { Button } from "../ui/button.tsx";
import { ScreenLayout } from "../ui/layout.tsx";
import { Notice } from "../ui/notice.tsx";
import { Loaded } from "../ui/states.tsx";
import { AppearanceSection } from "./appearance-section.tsx";
import { CompactionSection } from "./compaction-section.tsx";
import { ModelsSection } from "./models-section.tsx";
import { SECTIONS, showSettings, useSection } from "./section.ts";
import { SessionsSection } from "./sessions-section.tsx";

const HOME_SECTIONS = { Models: ModelsSection, Compaction: CompactionSection, Sessions: SessionsSection };
const USER_SECTIONS = { Agents: AgentsSection, Protection: ProtectionSection, Appearance: AppearanceSection };

function HomeSettings({ children }: { children: ReactNode }): ReactNode {
  const unavailable = useUnavailable("configure");
  return (
    <Loaded query={useGatewayQuery("settings.get", {})}>
      {() => (
        <>
          {unavailable && <Notice icon={Lock}>{unavailable}</Notice>}
          {children}
          <p className="text-sm text-faint">
            Changes are saved at once to this data folder's tidemark.json. Its openclaw.json is read, and never changed.
          </p>
        </>
      )}
    </Loaded>
  );
}

function scrollToTop(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "start" });
}

export function SettingsScreen(): ReactNode {
  const section = useSection();
  const Content = { ...HOME_SECTIONS, ...USER_SECTIONS }[section];
  const sections = (
    <nav aria-label="Settings sections" className="flex gap-0.5">
      {SECTIONS.map((each) => (
        <Button key={each} variant="ghost" aria-pressed={each === section} onClick={() => showSettings(each)}>
          {each}
        </Button>
      ))}
    </nav>
  );
  return (
    <ScreenLayout title="Settings" actions={sections}>
      <div key={section} ref={scrollToTop} className="flex scroll-mt-6 flex-col gap-8">
        {section in HOME_SECTIONS ? (
          <HomeSettings>
            <Content />
          </HomeSettings>
        ) : (
          <Content />
        )}
      </div>
    </ScreenLayout>
  );
}
