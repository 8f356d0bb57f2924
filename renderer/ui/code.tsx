import { useQuery } from "@tanstack/react-query";
import { type ComponentProps, type ReactNode, useMemo } from "react";

function ColouredCode({ code, language }: { code: string; language: string }): ReactNode {
  const { data: colour } = useQuery({
    queryKey: ["syntax"],
    queryFn: async () => (await import("./syntax.ts")).colourCode,
  });
  return useMemo(() => colour?.(code, language) ?? code, [colour, code, language]);
}

/** Markdown's code. The grammars load when a block first names its language. */
export function Code({ className, children }: ComponentProps<"code">): ReactNode {
  const language = className?.match(/^language-([\w+#-]+)/)?.[1];
  const named = language && typeof children === "string";
  return <code>{named ? <ColouredCode code={children} language={language} /> : children}</code>;
}
