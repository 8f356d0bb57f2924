import { QueryClient, QueryObserver } from "@tanstack/react-query";
import { expect, test } from "vitest";
import { createRefresher, defaultRefreshEvents } from "./refresh.ts";

function watch(queries: QueryClient, key: string) {
  const answers: ((value: string) => void)[] = [];
  const observer = new QueryObserver(queries, {
    queryKey: ["transcript.page", { key }],
    queryFn: () => new Promise<string>((resolve) => answers.push(resolve)),
    meta: { refreshOn: defaultRefreshEvents("transcript.page") },
  });
  observer.subscribe(() => {});
  return { answers, data: () => observer.getCurrentResult().data };
}

test("events during a read cause one more read, of that session alone", async () => {
  const queries = new QueryClient();
  const onEvent = createRefresher(queries);
  const [changed, other] = [watch(queries, "a"), watch(queries, "b")];
  for (let count = 0; count < 5; count++) onEvent({ type: "transcript.changed", key: "a" });

  other.answers[0]!("untouched");
  changed.answers[0]!("stale");
  await expect.poll(() => changed.answers.length).toBe(2);
  changed.answers[1]!("fresh");
  await expect.poll(changed.data).toBe("fresh");
  expect([changed.answers.length, other.answers.length]).toEqual([2, 1]);
});
