/** What a session's provider and summariser have rejected, so that every later call need not fail first. */
export interface SessionLessons {
  /** Only this many of the newest images are sent. */
  maxImages: number;
  /** Images from this time or earlier are not sent. */
  imagesRejectedAt: number;
  /** Nor is thinking from this time or earlier. */
  thinkingRejectedAt: number;
  /** Automatic compactions that have failed in a row, and the compaction count at the time. */
  failures: { count: number; cycle: number };
}

export function noLessons(): SessionLessons {
  return {
    maxImages: Number.POSITIVE_INFINITY,
    imagesRejectedAt: -1,
    thinkingRejectedAt: -1,
    failures: { count: 0, cycle: 0 },
  };
}
