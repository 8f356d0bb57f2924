import type { ReactNode } from "react";
import icon from "../../build/icon.svg";

export function Logo({ className }: { className: string }): ReactNode {
  return <img src={icon} alt="" draggable={false} className={className} />;
}
