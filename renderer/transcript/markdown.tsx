import { clsx } from "clsx";
import { ImageOff } from "lucide-react";
import { type ComponentProps, memo, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { isCheapToParse } from "../../gateway/shared/markdown-cost.ts";
import { useDesktop } from "../data/connection.ts";
import { Code } from "../ui/code.tsx";
import { showError } from "../ui/toast.tsx";

function Link({ href = "", children }: ComponentProps<"a">): ReactNode {
  const desktop = useDesktop();
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{children}</span>;
  return (
    <a
      href={href}
      title={href}
      target="_blank"
      rel="noreferrer"
      onClick={(event) => {
        if (!desktop) return;
        event.preventDefault();
        desktop.call("openLink", { url: href }).catch(showError);
      }}
    >
      {children}
    </a>
  );
}

const PLUGINS = [remarkGfm];
const COMPONENTS: Components = {
  a: Link,
  code: Code,
  // Loading it would tell its host that the message was read, and whatever else its address holds.
  img: ({ src, alt }) => (
    <Link href={src}>
      <ImageOff className="me-1 inline align-[-2px]" />
      {alt || "Image"}
    </Link>
  ),
  input: ({ checked }) => (checked ? "☑" : "☐"),
  blockquote: ({ children }) => <blockquote dir="auto">{children}</blockquote>,
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide one scrolls
    <figure tabIndex={0} aria-label="Table" className="overflow-x-auto">
      <table>{children}</table>
    </figure>
  ),
  ul: ({ children }) => <ul dir="auto">{children}</ul>,
  ol: ({ children, start }) => (
    <ol dir="auto" start={start}>
      {children}
    </ol>
  ),
};

// The parser's first run is slow. It happens here, while a transcript is being read, and not in the frame that draws one.
requestIdleCallback(() =>
  ReactMarkdown({ remarkPlugins: PLUGINS, children: "# A\n\n- **b** `c` [d](e)\n\n```\nf\n```" }),
);

/** Untrusted Markdown: HTML stays text, nothing is loaded, and links open in the browser. */
export const Markdown = memo(function Markdown({ text, className }: { text: string; className?: string }): ReactNode {
  return (
    <div className={clsx("prose", className)}>
      {isCheapToParse(text) ? (
        <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
          {text}
        </ReactMarkdown>
      ) : (
        <p>{text}</p>
      )}
    </div>
  );
});
