import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ComponentProps, ReactNode } from "react";
import { useSettled } from "./use-settled.ts";

const STREAM_REST_MS = 100;

/** Code that is still arriving is coloured whenever it pauses; what has come since stays plain. */
function ColouredCode({ code, language }: { code: string; language: string }): ReactNode {
  // Markdown ends even an unfinished line with a line break.
  const text = useSettled(code, STREAM_REST_MS).trimEnd();
  const { data } = useQuery({
    queryKey: ["syntax", language, text],
    queryFn: async () => ({ text, spans: await (await import("./syntax.ts")).colourCode(text, language) }),
    placeholderData: keepPreviousData,
    structuralSharing: false,
    gcTime: 5000,
  });
  if (!data || !code.startsWith(data.text)) return code;
  return (
    <>
      {data.spans}
      {code.slice(data.text.length)}
    </>
  );
}

/** Markdown's code. The grammars load, in a worker, when a block first names its language. */
export function Code({ className, children }: ComponentProps<"code">): ReactNode {
  const language = className?.match(/^language-([\w+#-]+)/)?.[1];
  const named = language && typeof children === "string";
  return <code>{named ? <ColouredCode code={children} language={language} /> : children}</code>;
}
