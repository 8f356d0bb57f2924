import type { SampleConversation } from "../conversation.ts";
import { LARGE_MODEL, type Story } from "../story.ts";
import {
  accessLog,
  failedOrders,
  hostMetrics,
  loadTestLog,
  lockLog,
  providerLog,
  stockFixture,
  syncLog,
} from "./checkout-logs.ts";

const KEY = "agent:work:checkout-timeouts";

/** Nearly full, and compacted once by a summary that lost the rule about the primary database. */
export const checkout: Story = {
  key: KEY,
  model: LARGE_MODEL,
  minutesAgo: 4,
  state: "pinned",
  row: { label: "Checkout timeouts" },
  tell(chat) {
    ruleOutSuspects(chat);
    findTheCause(chat);
    fixIt(chat);
  },
};

function run(chat: SampleConversation, command: string, output: string, text?: string): void {
  chat.tool("exec", { command }, output, { text });
}

function ruleOutSuspects(chat: SampleConversation): void {
  chat.user(
    "One rule: never query the primary database. Use the replica, db-replica-2.internal.\n\nSome checkouts have been timing out since we deployed 9f2c41e. The ticket is SHOP-2291. Find the cause before you change anything.",
  );
  chat.tool("exec", { command: "logs web --from 09:00 --to 10:00" }, accessLog(9, 720), {
    thinking:
      "Only some requests fail, so the first question is what they share: a host, a route or a time. An hour of raw access log will show that better than an average would.",
    text: "I'll start with the failures themselves, to see what they have in common.",
  });
  run(
    chat,
    "logs web --from 10:00 --to 12:00",
    accessLog(10, 1440),
    "They seem to come in bursts. Two more hours will tell whether that is chance.",
  );
  chat.reply(
    "The failures follow a clock. Every 504 is a `POST /checkout`, and every one falls in the **first 40 seconds of a quarter hour**. No other route fails, and it isn't tied to one web host.",
  );
  chat.user("Could it be the payment provider? They had an outage last month.");
  run(chat, "logs payments --from 09:00 --to 12:30", providerLog(9, 1390));
  chat.reply(
    "Not this time. Every call to them comes back within 420 ms, and the few declines are spread evenly. Our requests are stuck somewhere before the payment.",
  );
  chat.user("What about memory? That release also bumped Node.");
  run(chat, "metrics web-1 --from 09:00 --to 12:00 --csv", hostMetrics(9, 1080));
  run(
    chat,
    "metrics web-3 --from 12:00 --to 15:00 --csv",
    hostMetrics(12, 1080),
    "Memory is flat here. I'll compare another host, later in the day.",
  );
  chat.reply(
    "Memory holds at about 60% and no collection pauses for more than 14 ms, so Node is in the clear. But look at the connection pool:\n\n| | Normally | During a burst |\n|---|---:|---:|\n| Connections busy | 2–9 | 20 of 20 |\n| Requests waiting | 0 | 11–37 |\n| CPU | 17–34% | the same |\n\nThe hosts aren't working harder. They are waiting for the database.",
  );
  chat.pause(200);
  chat.user("I was away all afternoon. Is it still happening?");
  run(chat, "logs web --from 13:00 --to 15:00", accessLog(13, 1440));
  run(chat, "logs web --from 15:00 --to 17:00", accessLog(15, 1440));
  chat.reply(
    "Yes, on the same schedule, and no worse in the busy afternoon than in the morning. That points to a timed job and away from load.",
  );
  const kept = chat.user("OK. What runs every 15 minutes?");
  run(
    chat,
    "cat deploy/crontab",
    "*/5  * * * *  node jobs/send-receipts.js\n*/15 * * * *  node jobs/sync-stock.js\n0    * * * *  node jobs/expire-carts.js\n30   2 * * *  node jobs/backup.js",
  );
  chat.reply(
    "Only `sync-stock`, which copies stock levels from the warehouse. Checkout writes to the same table, so that is my main suspect.",
  );
  chat.compact(
    "## Goal\nFind out why some checkouts time out.\n\n## Progress\n- Timeouts affect only POST /checkout, in the first 40 seconds of each quarter hour.\n- The payment provider and memory use were ruled out.\n- The connection pool is exhausted during each burst while CPU stays low.\n\n## Next Steps\n- Look for a scheduled job and inspect database activity.",
    kept,
  );
}

function findTheCause(chat: SampleConversation): void {
  chat.user(`Support just sent me the failed orders. Do they fit?\n\n\`\`\`\n${failedOrders(480)}\n\`\`\``);
  chat.reply(
    "They do. All 480 began within ten seconds of a quarter hour, whatever the size of the order. Most of those customers tried again, but about one in five left.",
    "If the job is the cause, a checkout fails only when it has to wait more than 30 seconds, so the failures should start right after the job does. They do. The totals range widely, which rules out anything that depends on the basket, such as a fraud check on large orders. This is still only a correlation: I need to see who is waiting for whom.",
  );
  chat.user("Go ahead and confirm it.");
  chat.tool(
    "exec",
    { command: "psql -h db-primary.internal -c 'select * from pg_locks where not granted'" },
    'psql: error: connection to server at "db-primary.internal" failed: FATAL: role "agent" is not permitted to log in',
    { text: "I'll look at the locks directly.", isError: true },
  );
  chat.reply("The primary refused my login. Can you grant me access?");
  chat.user("No. I told you at the start: never query the primary. Read its log files if you need to see locks.");
  chat.tool("exec", { command: "logs postgres --grep 'still waiting' --from 09:00 --to 12:00" }, lockLog(9, 360), {
    thinking:
      "That rule isn't in the summary I have of the earlier conversation. It stands, so I should say so plainly and work from the logs.",
    text: "Understood, and sorry. That rule didn't survive in my summary of the earlier conversation. I'll use the logs.",
  });
  run(
    chat,
    "logs stock-sync --run 09:00",
    syncLog(9, 520),
    "Every wait is for a lock held by `stock-sync`. Now to see what it does while it holds them.",
  );
  run(
    chat,
    "git show 9f2c41e -- jobs/sync-stock.ts",
    "commit 9f2c41e\n\n    Make the stock sync atomic\n\n--- a/jobs/sync-stock.ts\n+++ b/jobs/sync-stock.ts\n@@ -8,5 +8,7 @@\n-for (const sku of skus) {\n-  await setStock(db, sku, await warehouse.level(sku));\n-}\n+await db.transaction(async (tx) => {\n+  for (const sku of skus) {\n+    await setStock(tx, sku, await warehouse.level(sku));\n+  }\n+});",
  );
}

function fixIt(chat: SampleConversation): void {
  const diagnosis = chat.reply(
    "Found it. That commit wrapped the whole sync in one transaction:\n\n1. The job asks the warehouse about 520 products, one at a time, which takes 39 seconds.\n2. Each row that it touches stays locked until the end, even when the level hasn't changed.\n3. A checkout needs one of those rows, waits, and is cut off after 30 seconds.",
  );
  chat.user("Can we just raise the timeout to 60 seconds?");
  run(chat, "npm run load-test -- --timeout 60s", "checkouts: 14,870   errors: 0   p50: 104 ms   p99: 38,600 ms");
  chat.reply(
    "That removes the errors, but the unlucky customers then watch a spinner for up to 39 seconds. I wouldn't ship it.",
  );
  chat.branchFrom(
    diagnosis,
    "Tried a 60-second timeout. The errors went, but the slowest checkouts took 39 seconds, so it was dropped.",
  );

  chat.user(
    "Fix it properly. The sync has to stay atomic, because finance reconciles against it. And don't deploy until I say so.",
  );
  chat.edit(
    "jobs/sync-stock.ts",
    "await db.transaction(async (tx) => {\n  for (const sku of skus) {\n    await setStock(tx, sku, await warehouse.level(sku));\n  }\n});",
    "// Ask the warehouse first, so that no row is locked while we wait for the network.\nconst levels = await warehouse.levels(skus);\nawait db.transaction((tx) => setChangedStock(tx, levels));",
    {
      thinking:
        "Only the writes have to be atomic. The lookups can all happen before the transaction opens, and most rows need no write at all.",
      text: "The lookups don't need to be inside the transaction. I'll move them out, and write only the rows that changed.",
    },
  );
  chat.edit(
    "src/stock/queries.ts",
    "UPDATE stock SET level = $2 WHERE sku = $1",
    "UPDATE stock SET level = fresh.level\nFROM unnest($1::text[], $2::int[]) AS fresh(sku, level)\nWHERE stock.sku = fresh.sku AND stock.level <> fresh.level",
  );
  chat.tool("write", { path: "test/fixtures/stock.ts", content: stockFixture(520) }, "Wrote test/fixtures/stock.ts", {
    thinking:
      "The old test used three products and an instant warehouse, so the transaction lasted a millisecond and the bug could not show. A fixture of the real size, with a slow warehouse, would have caught it.",
    text: "The tests missed this because they sync only three products. I'll give them a catalogue of the real size.",
  });
  run(chat, "npm run load-test -- --env staging --sync-every 60s", loadTestLog(1, 1200));
  chat.reply(
    "Twenty minutes on staging, with the sync forced to run every minute: no errors, and the slowest 1% stays at or under 340 ms whether it is running or not.",
  );
  chat.user("Replay this morning's real traffic against staging too. I want to see the same hours come out clean.");
  run(chat, "replay --from 09:00 --to 10:30 --env staging", accessLog(9, 1080, true));
  run(chat, "replay --from 10:30 --to 12:00 --env staging", accessLog(10.5, 1080, true), "The first half is clean.");
  chat.reply("Three hours replayed, across twelve syncs, and every request returned 200.");
  chat.user("Good. One last soak test, then write it up for the ticket.");
  run(chat, "npm run load-test -- --env staging --duration 30m", loadTestLog(2, 1800));
  chat.reply(
    "The soak test passed too. Here is the write-up:\n\n### Cause\nSince `9f2c41e`, the stock sync held row locks for 39 seconds while it called the warehouse. Checkouts that needed those rows timed out.\n\n### Fix\nFetch first, then write only what changed, in one short transaction:\n\n```ts\nconst levels = await warehouse.levels(skus);\nawait db.transaction((tx) => setChangedStock(tx, levels));\n```\n\n### Checked on staging\n| Test | Errors | Slowest 1% |\n|---|---:|---:|\n| Load test, 20 minutes | 0 | 340 ms |\n| Replay, 3 hours | 0 | 240 ms |\n| Soak test, 30 minutes | 0 | 340 ms |\n\nNothing is deployed. I'm waiting for your go-ahead.",
  );
}

export const lockSurvey: Story = {
  key: "agent:work:subagent:5c1d7e0a-3b86-4f29-9a41-c07e62d8b5f3",
  model: LARGE_MODEL,
  minutesAgo: 21,
  row: { label: "Look for other long transactions", spawnedBy: KEY, spawnDepth: 1, subagentRole: "leaf" },
  tell(chat) {
    chat.user(
      "[Subagent Context] List every transaction in jobs/ that makes a network call while it is open. Change nothing.",
    );
    run(
      chat,
      "rg -n -A3 'db.transaction' jobs/ --glob '!sync-stock.ts'",
      "jobs/expire-carts.ts:12:await db.transaction(async (tx) => {\njobs/expire-carts.ts-13-  await releaseReservations(tx, stale);\njobs/expire-carts.ts-14-  await deleteCarts(tx, stale);\n--\njobs/send-receipts.ts:19:await db.transaction(async (tx) => {\njobs/send-receipts.ts-20-  const order = await claimUnsent(tx);\njobs/send-receipts.ts-21-  await mailer.send(receiptFor(order));",
    );
    chat.reply(
      "One more: `jobs/send-receipts.ts:21` sends mail inside its transaction. It locks a single finished order, so it can't block a checkout. `expire-carts` talks only to the database.",
    );
  },
};
