import { useEffect, useState } from "react";

/** True from the frame after `isDrawn` first is, so that what waits for it is not drawn in the same piece. */
export function usePainted(isDrawn: boolean): boolean {
  const [painted, setPainted] = useState(false);
  useEffect(() => {
    if (!isDrawn) return;
    const frame = requestAnimationFrame(() => setTimeout(setPainted, 0, true));
    return () => cancelAnimationFrame(frame);
  }, [isDrawn]);
  return painted;
}
