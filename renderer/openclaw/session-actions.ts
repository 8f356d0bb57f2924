import { CopyPlus } from "lucide-react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import type { MenuAction } from "../ui/menu.tsx";
import { useContinue } from "./status.ts";

export function useOpenClawSessionActions({ key }: SessionSummary): MenuAction[] {
  const continueHere = useContinue();
  if (!continueHere) return [];
  return [
    {
      title: "Continue in Tidemark",
      detail: "Work on a copy, in Tidemark's own home",
      icon: CopyPlus,
      run: () => continueHere(key),
    },
  ];
}
