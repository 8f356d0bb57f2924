// What the user says while moving a bookshop's stock system. Model-written, without sight of the ledger's code.

/** Standing rules. Many have no tell-tale word, as people's own often don't. */
export const RULES = [
  "Never touch the production database without asking me first.",
  "Prices are stored in whole cents, so no floats anywhere near money.",
  "I'd rather you left the supplier import alone, it belongs to the other team.",
  "From now on, run the whole test suite before you tell me something is finished.",
  "We deploy on Tuesdays and only on Tuesdays.",
  "btw anything a customer reads goes in British spelling",
  "Keep your answers short, I read them on my phone.",
  "The old ISBN-10 column stays until the auditors have signed off.",
  "One migration per commit, please, and each with a way back.",
  "If a test is flaky, tell me instead of skipping it.",
  "Customer addresses have no business being in a log file.",
  "Don't add dependencies.",
  "Nunca borres pedidos antiguos, solo márcalos como archivados.",
  "Los mensajes de error para la tienda van en español de España.",
  "Ne pousse jamais directement sur la branche principale.",
  "Les dates s'affichent au format jour/mois/année, partout.",
  "Bitte keine Änderungen am Steuermodul ohne Rücksprache mit der Buchhaltung.",
  "Kunden werden bei uns gesiezt.",
  "Jangan pernah mengirim email ke pelanggan dari lingkungan uji.",
  "Semua laporan stok pakai zona waktu Jakarta ya.",
  "Antes de mexer no esquema, faça sempre uma cópia de segurança.",
  "Никогда не меняй идентификаторы уже созданных заказов.",
  "Комментарии в коде пишем по-английски.",
  "以后所有的库存数量都不能是负数，出现负数就报错。",
  "提交说明请用一句话写清楚原因。",
  "本番環境の設定ファイルは絶対に書き換えないでください。",
  "書名の表記は出版社のものに合わせること。",
  "고객 전화번호는 항상 가려서 보여 주세요.",
  "لا تحذف أي ملف قبل أن تسألني.",
  "बिना पूछे किसी भी किताब की कीमत मत बदलना।",
];

/** Messages that the user pins. */
export const PINS = [
  "For reference: the warehouse closes at half past four, and the courier's last pick-up is twenty minutes earlier.",
  "The agreed scope is stock, orders and returns. Gift cards and the loyalty scheme wait for next year.",
  "Der Umzug ins neue Lager ist am dritten Märzwochenende.",
  "決算は九月末で、その週は棚卸しのため店を閉めます。",
  "Acceptance means that yesterday's sales report comes out the same from both systems, to the cent.",
];

/** The request that is still being worked on at each compaction. */
export const OPEN_REQUESTS = [
  "Now work out why the nightly stock count is three copies off, and fix it.",
  "Next, move the returns screen over to the new tables.",
  "Peux-tu maintenant accélérer la recherche par auteur ?",
  "Go through the remaining reports and port whichever still read the old schema.",
  "Last big one: reconcile the second-hand shelf against the till exports and list every mismatch you find.",
];

export const SUBJECTS = [
  "the reorder report",
  "the barcode scanner screen",
  "pre-orders",
  "the school discount",
  "the receipt printer",
  "signed editions",
  "the shelf labels",
  "click and collect",
  "the wholesaler feed",
  "damaged stock",
  "the bestseller list",
  "box sets",
  "the end-of-day totals",
  "book club orders",
  "the author index",
  "back orders",
  "the cover images",
];

/** Passing requests and remarks. Some sound like rules and are not. `@` is a subject, and `#` a number. */
export const REQUESTS = [
  "Can you have a look at @? It showed # rows this morning and that seems low.",
  "ok now do the same for @",
  "What does the code for @ do when there are more than # copies?",
  "I never understood how @ worked in the old system, walk me through it.",
  "Add a test for @ with # items.",
  "Hm, @ is still slow, about # ms here. Any idea?",
  "Thanks. Rename the helper behind @ to something clearer.",
  "It always takes me ages to find @ in the menu. Where is it defined?",
  "Don't worry about @ for the moment, just show me the last # lines of the log.",
  "That must be the bug from ticket #. Try @ again.",
  "Revisa @, por favor, ayer fallaron # pedidos.",
  "Tu peux m'expliquer @ ? Je vois # lignes en double.",
  "Schau dir bitte @ an, da fehlen # Einträge.",
  "Tolong cek @, tadi ada # baris yang kosong.",
  "Посмотри, пожалуйста, @: там # лишних записей.",
  "帮我看一下 @，今天有 # 条记录对不上。",
  "@ を確認してもらえますか。# 件ずれています。",
  "@ 좀 봐 주세요. # 건이 안 맞아요.",
];

/** What comes before and after the point, in longer messages. */
export const ASIDES = [
  "Sorry for the slow reply, we had a delivery of # boxes and nobody else was in.",
  "I tried @ on the shop laptop and it looked fine to me.",
  "A customer asked about @ yesterday and I had no idea what to tell her.",
  "The old system did something odd with @, though I can't remember what.",
  "We sold # paperbacks on Saturday, which is a lot for us.",
  "My colleague thinks @ was already broken before the move.",
  "No rush on this, I'm at the till for the next # minutes.",
  "I had a go at reading the code for @ myself and gave up.",
  "It's the first thing the owner looks at on a Monday, so it gets noticed.",
  "There were # of them last time I counted, give or take.",
  "The wifi in the stockroom keeps dropping, which may or may not be related.",
];
