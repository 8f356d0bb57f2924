import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findMatches, fold, literalPattern } from "../../shared/text-match.ts";
import { assistant, filler, toolCalls, toolResult, user, withId } from "../../testing/entries.ts";
import { TestHome } from "../../testing/home.ts";
import { appendTo, idsFound, KEY, SECRET } from "../../testing/search.ts";

const ENTRIES = {
  zh: user("我们明天去北京吃烤鸭，好吗？"),
  ja: user("東京タワーでがんばる ｶﾞｲﾄﾞ"),
  ko: user("내일 서울에서 만나요"),
  th: user("วันนี้อากาศดีมาก"),
  ar: user("قرأتُ وَالْكِتَاب في المدرسة"),
  fr: user("Un CAFÉ crème à l’Hôtel, Straße, İstanbul, ΟΔΥΣΣΕΥΣ, Москва 🌊"),
  code: toolCalls(["c", "write", { path: "src/auth/token_store.ts", content: "first\ngetUserById(HTTPServer)" }]),
  out: toolResult("c", "ticket PROJ-4711 failed at 10.0.0.12"),
  think: assistant("", { content: [{ type: "thinking", thinking: "perhaps NEAR the lighthouse" }] }),
  sum: { type: "compaction", summary: "They settled on a ferry.", firstKeptEntryId: "think" },
  key: user(`my key is ${SECRET} and password: hunter22x`),
};

async function openVaried() {
  const home = new TestHome();
  home.addSession(
    KEY,
    Object.entries(ENTRIES).map(([id, entry]) => withId(id, entry)),
  );
  return home.open();
}

test("finds and marks text of any script and kind", async () => {
  const gateway = await openVaried();
  const cases = [
    ["鸭", "zh", "鸭"],
    ["北京", "zh", "北京"],
    ["タワー", "ja", "タワー"],
    ["ガイド", "ja", "ｶﾞｲﾄﾞ"],
    ["서울", "ko", "서울"],
    ["อากาศ", "th", "อากาศ"],
    ["كتاب", "ar", "كِتَاب"],
    ["الكتاب", "ar", "الْكِتَاب"],
    ["مدرسه", "ar", "مدرسة"],
    ["cafe", "fr", "CAFÉ"],
    ["l'hotel", "fr", "l’Hôtel"],
    ["STRASSE", "fr", "Straße"],
    ["istanbul", "fr", "İstanbul"],
    ["οδυσσευς", "fr", "ΟΔΥΣΣΕΥΣ"],
    ["моск", "fr", "Моск"],
    ["🌊", "fr", "🌊"],
    ["auth/token_store.ts", "code", "auth/token_store.ts"],
    ["getuserbyid", "code", "getUserById"],
    ["UserById", "code", "UserById"],
    ["server", "code", "Server"],
    ["proj-47", "out", "PROJ-47"],
    ["10.0.0.12", "out", "10.0.0.12"],
    ["lighth NEAR", "think", "NEAR"],
    ['"on a ferry"', "sum", "on a ferry"],
  ];
  for (const [text = "", id, marked] of cases) {
    const { hits } = await gateway.call("search.query", { text });
    const found = hits.map(({ entryId, snippet, marks }) => [entryId, snippet.slice(...(marks[0] ?? [0, 0]))]);
    expect(found, text).toEqual([[id, marked]]);
  }
  for (const text of ["京北", "かんばる", '"ferry on"', "ferry lighthouse", "store/auth", '"ferr"']) {
    expect(await idsFound(gateway, text), text).toEqual([]);
  }
});

test("nothing typed is syntax", async () => {
  const gateway = await openVaried();
  expect(await idsFound(gateway, "ferry OR lighthouse")).toEqual([]);
  expect(await idsFound(gateway, '^ferry* -(settled) "')).toEqual(["sum"]);
  const unit = fc.oneof(fc.constantFrom(...'"*^:(){}+-\\\0 \ud800', "NOT", "plain:"), fc.string({ unit: "binary" }));
  for (const text of fc.sample(fc.string({ unit, maxLength: 8 }), { seed: 1, numRuns: 60 })) {
    expect((await gateway.call("search.query", { text })).problems).toEqual([]);
    await gateway.call("search.find", { key: KEY, text });
  }
});

test("a secret is neither found nor shown", async () => {
  const gateway = await openVaried();
  expect(await idsFound(gateway, SECRET)).toEqual([]);
  expect(await idsFound(gateway, "hunter22x")).toEqual([]);
  expect((await gateway.call("search.find", { key: KEY, text: "hunter22" })).matches).toEqual([]);
  const { hits } = await gateway.call("search.query", { text: "password" });
  expect(hits[0]?.snippet).toBe("my key is [secret] and password: [secret]");
});

test("covers reset, archived and abandoned history, and says where each hit lies", async () => {
  const home = new TestHome();
  const file = home.addSession(KEY, [withId("a", user("walrus one")), withId("left", assistant("walrus two"))]);
  appendTo(file, "a", withId("b", assistant("no")));
  home.addSession("agent:work:old", [withId("z", user("walrus three"))], { archivedAt: 1, label: "Old" });
  const gateway = await home.open();
  expect(await idsFound(gateway, "walrus")).toEqual(["a", "left", "z"]);
  await gateway.call("sessions.reset", { key: KEY });
  const { hits } = await gateway.call("search.query", { text: "walrus" });
  expect(hits.find(({ entryId }) => entryId === "z")).toMatchObject({ title: "Old", archived: true });
  const { transcriptId } = hits.find(({ entryId }) => entryId === "left") ?? {};
  const page = await gateway.call("transcript.page", { key: KEY, transcriptId, around: "left" });
  expect(page.entries.map(({ id }) => id)).toEqual(["a", "left"]);
  expect(await gateway.call("search.query", { text: "walrus", limit: 2 })).toMatchObject({
    hits: { length: 2 },
    more: true,
  });
});

test("an entry copied into a successor is found once, where the session is now", async () => {
  const home = new TestHome();
  const kept = withId("kept", user("walrus"));
  home.addSession(KEY, [withId("gone", user("walrus")), kept], { sessionId: "first" });
  home.addSession(KEY, [kept], { sessionId: "second", usageFamilySessionIds: ["first"] });
  const gateway = await home.open();
  const expected = [
    { entryId: "kept", transcriptId: undefined },
    { entryId: "gone", transcriptId: "first.jsonl" },
  ];
  expect((await gateway.call("search.query", { text: "walrus" })).hits).toMatchObject(expected);
  expect((await gateway.call("search.find", { key: KEY, text: "ALRU" })).matches).toEqual(expected);
});

test("reads the oldest format, a byte order mark, CRLF, escapes and a last line without its break", async () => {
  const home = new TestHome();
  const lines = [{ type: "session", id: "s" }, user("one"), "{torn", user("two é")];
  const text = lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line))).join("\r\n");
  home.addSession(KEY, `\ufeff${text.replace("é", "\\u5317")}`);
  const gateway = await home.open();
  const id = (await gateway.call("transcript.page", { key: KEY })).entries.at(-1)?.id;
  expect(await idsFound(gateway, "北")).toEqual([id]);
  expect((await gateway.call("search.find", { key: KEY, text: "two 北" })).matches).toEqual([{ entryId: id }]);
});

test("find gives each match once and in order across a long transcript with long lines", async () => {
  const home = new TestHome();
  const sizes = [10, 3e6, 10, 9e5, 5e6, 10, 2e6, 10];
  home.addSession(
    KEY,
    sizes.map((size, at) => withId(`e${at}`, user(`${filler(20, at).padEnd(size, " ab")} a=>b`))),
  );
  const { matches } = await (await home.open()).call("search.find", { key: KEY, text: "=>" });
  expect(matches.map(({ entryId }) => entryId)).toEqual(sizes.map((_, at) => `e${at}`).reverse());
});

describe("marks", () => {
  test("cover the text that matched, whatever folding does to its length", () => {
    const noise = fc.string({ unit: fc.constantFrom(..."éßﬁ𝐀🌊北 xİ", "e\u0301", "\u200b") });
    fc.assert(
      fc.property(noise, noise, (before, after) => {
        const text = `${before}Nœ\u0301ud${after}`;
        const marks = [...findMatches(text, literalPattern("noeud") as RegExp)];
        expect(marks.map((mark) => fold(text.slice(...mark)))).toEqual(["noeud"]);
      }),
      { seed: 1 },
    );
  });
});

test("a message comes before the summaries that repeat it, however many they are", async () => {
  const home = new TestHome();
  const summaries = Array.from({ length: 55 }, () => ({ type: "compaction", summary: "- Water the quince weekly." }));
  home.addSession(KEY, [withId("said", user("Water the quince weekly.")), ...summaries]);
  const gateway = await home.open();
  const { hits, more } = await gateway.call("search.query", { text: "quince weekly" });
  expect([hits[0]?.entryId, hits[1]?.role, hits.length, more]).toEqual(["said", "compactionSummary", 50, true]);
});

test("find takes a reply as it is drawn, and as it is written", async () => {
  const home = new TestHome();
  const reply =
    "Sow **bed 1** with `early_nantes`, _thinly_, as [the packet](https://seeds.example/a) says. **Un**cover it.";
  home.addSession(KEY, [withId("a", assistant(reply))]);
  const gateway = await home.open();
  const count = async (text: string) => (await gateway.call("search.find", { key: KEY, text })).matches.length;
  for (const text of ["sow bed 1 with early_nantes, thinly, as the packet says", "uncover it", "**bed 1** with"])
    expect(await count(text), text).toBe(1);
  expect(await count("earlynantes")).toBe(0);
});

test("words that only sound like a secret are found", async () => {
  const home = new TestHome();
  home.addSession(KEY, [withId("a", user("The design token is blue-500."))]);
  expect(await idsFound(await home.open(), "blue-500")).toEqual(["a"]);
});
