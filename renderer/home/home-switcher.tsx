import { clsx } from "clsx";
import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import { useRemote } from "../data/connection.ts";
import { useHomeStatus } from "../data/home.ts";
import { useGatewayPart } from "../data/queries.ts";
import { lazyPart } from "../ui/lazy-part.tsx";
import { Logo } from "../ui/logo.tsx";
import { Menu } from "../ui/menu.tsx";
import { describeAccess, homeName } from "./home-name.ts";

const HomeMenu = lazyPart(async () => (await import("./home-menu.tsx")).HomeMenu);

const LOST = { connected: undefined, reconnecting: "Reconnecting…", unauthorised: "Token refused" };

export function HomeSwitcher(): ReactNode {
  const remote = useRemote();
  const home = useHomeStatus();
  const found = useGatewayPart("sources.list", {}, ([ofHome]) => ofHome?.found);
  const name = home ? homeName(home, remote) : (remote?.host ?? "Tidemark");
  const state = (remote && LOST[remote.connection]) ?? (home && describeAccess(home, found));
  const trigger = (
    <button
      type="button"
      aria-label={`Data folder: ${name}. ${state ?? ""}`}
      title={home?.path}
      className="me-auto flex h-9 min-w-0 items-center gap-2 rounded-md ps-1 pe-1.5 text-start hover:bg-hover aria-expanded:bg-hover"
    >
      <Logo className="size-6.5 shrink-0" />
      <span className="min-w-0">
        <span className="flex items-center gap-1 leading-4 font-semibold">
          <span className="truncate">{name}</span>
          <ChevronDown className="size-3! text-faint" />
        </span>
        <span className="flex items-center gap-1 text-xs/3.5 text-faint">
          {remote && (
            <span
              className={clsx("size-1.5 shrink-0 rounded-full", LOST[remote.connection] ? "bg-warning" : "bg-success")}
            />
          )}
          <span className="truncate">{state}</span>
        </span>
      </span>
    </button>
  );
  return (
    <Menu align="start" trigger={trigger}>
      <HomeMenu />
    </Menu>
  );
}
