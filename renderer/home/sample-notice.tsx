import { Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import { runCommand } from "../commands/registry.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";

export function SampleNotice(): ReactNode {
  const leave = (
    <Button size="small" onClick={() => runCommand("leaveSample")}>
      Leave the sample
    </Button>
  );
  return (
    <Notice banner quiet icon={Sparkles} actions={leave}>
      This is a sample. Its sessions are made up, so try anything with them.
    </Notice>
  );
}
