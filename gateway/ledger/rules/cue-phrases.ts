/**
 * Phrases that hint at what a sentence does, a line or more per language: English, Indonesian, Spanish, German, French,
 * Chinese, Japanese, then a few words of others. The classifier learns what each kind is worth, so a phrase that is in no
 * training sentence still counts as its kind does. Commas and line breaks separate phrases.
 */
export const CUE_PHRASES = {
  fromNow: `from now on, from here on, in all future, from today, from this point, going forward, moving forward, in future, in the future,
    for the future, future reference, henceforth, hereafter, starting today, starting now, effective immediately, next time,
    until further notice, by default, the default, as a rule, unless i, until i confirm, until i say, until i tell, for the rest of, at all times, from then on, for good,
    permanently, start using, the habit, a habit, as of now, no exceptions, without exception, no matter what
    mulai sekarang, mulai skrg, mulai hari ini, mulai besok, ke depannya, kedepannya, ke depan, seterusnya, selanjutnya, lain kali, biasakan
    a partir de ahora, a partir de hoy, en adelante, desde ahora, desde hoy, en el futuro, por defecto, la proxima vez, por norma
    ab jetzt, ab sofort, ab heute, von nun an, kunftig, zukunftig, in zukunft, grundsatzlich, generell, standardmassig, standardmäßig, nachstes mal
    a partir de maintenant, desormais, dorenavant, a l'avenir, par defaut, la prochaine fois, systematiquement
    以后, 以後, 今后, 往后, 从现在, 从今, 從現在, 下次, 默认, 一律, 统一, 一概
    これからは, 今後, 以降, 次から, 次回から, 今度から, 基本的に, 原則, 統一, デフォルト
    a partir de agora, de agora em diante, d'ora in poi, da ora in poi, voortaan, vanaf nu, отныне, впредь, с этого момента, 앞으로, 앞으로는, bundan sonra, od teraz, từ giờ, من الآن, अब से`,
  always: `always, consistently, throughout, everywhere, selalu, senantiasa, siempre, immer, stets, toujours
    总是, 始终, 永远, 都要, 都用, 务必, 必ず, 常に, いつも, 絶対
    sempre, altijd, всегда, 항상, zawsze, her zaman, alltid, luôn, دائما, हमेशा`,
  never: `never, ever, under no circumstances, jangan pernah, jangan sekali, nunca, jamas, nie, niemals, auf keinen fall, jamais
    绝不, 绝对不, 从不, 千万, 決して, 二度と, mai, nooit, никогда, 절대, nigdy, asla, aldrig, أبدا, कभी`,
  whenever: `whenever, every time, each time, any time, anytime, wherever, when you, when i ask, when i say, if i ask, before you, before any
    setiap kali, tiap kali, kalau, kalo, jika, bila, sebelum, cada vez, siempre que, cuando, antes de, jedes mal, immer wenn, wenn du, wenn ich, bevor
    chaque fois, quand tu, quand je, lorsque, avant de, 每次, 每当, 只要, 凡是, 的时候, 之前先, 毎回, たびに, ときは, 時は, 場合は, 際は, 前に`,
  every: `every, each, all, any, anything, everything, anyone, daily, weekly, monthly, weekdays, weekends, mornings, evenings
    mondays, tuesdays, wednesdays, thursdays, fridays, saturdays, sundays
    setiap, tiap, semua, apa pun, apapun, siapa pun, cada, todos, todas, cualquier, los lunes, los martes, los miercoles, los jueves, los viernes, los sabados, los domingos
    jede, jeden, jeder, jedem, jedes, alle, allen, montags, dienstags, mittwochs, donnerstags, freitags, samstags, sonntags, chaque, tous, toutes, toute
    每, 所有, 任何, 毎, すべて, 全て`,
  forbid: `don't, do not, not to, avoid, stop, no more, refrain, off limits, out of bounds, not allowed, forbidden, banned, mustn't, shouldn't, leave out
    jangan, jgn, dilarang, tidak boleh, gak boleh, nggak boleh, ga boleh, hindari, tanpa
    nada de, prohibido, evita, deja de, no uses, no me, no pongas, no hagas, no incluyas, sin, kein, keine, keinen, verboten, tabu, vermeide, hor auf, ohne
    pas de, interdit, evite, arrete de, ne me, n'utilise, ne mets, sans
    不要, 别, 別, 不许, 不准, 禁止, 不得, 不可以, 避免, ないで, ないこと, ないように, だめ, ダメ, 厳禁, 避けて, やめて
    não use, non usare, нельзя, 마세요`,
  must: `must, should, have to, has to, need to, needs to, needs, require, requires, required, mandatory, make sure, ensure, be sure, are to be, is to be, stick to, stick with
    harus, wajib, mesti, pastikan, debe, deben, debes, tiene que, tienen que, hay que, asegurate, obligatorio
    muss, mussen, soll, sollen, achte, pflicht, doit, doivent, il faut, veille, assure toi, obligatoire
    必须, 必須, 一定要, 需要, 确保, 应该, すること, ようにして, 必要, なければ, べき`,
  wish: `i want you to, i need you to, i'd like you to, i would like you to, i expect, i ask that, quiero que, necesito que, ich mochte, ich will, je veux, je voudrais, saya mau, saya ingin, 我希望, てほしい`,
  norm: `rule, rules, policy, convention, conventions, guideline, guidelines, standard, instruction, requirement, restriction, aturan, aturannya, regla, norma, regel, vorgabe, anweisung, regle, consigne, 规则, 规定, 规矩, 要求, ルール, 決まり, 指示`,
  remember: `remember, keep in mind, bear in mind, note that, so you know, fyi, for the record, ingat, diingat, catat, recuerda que, ten en cuenta, merk dir, denk dran, denk daran, retiens, souviens toi, sache que, 记住, 记得, 記得, 覚えて`,
  prefer: `prefer, prefers, preferred, preference, preferably, i'd rather, would rather, much rather, i favour, i favor, i only, i exclusively, i strictly, i prioritize, i prioritise, i value, i insist, learn best, work best, works best, works better, suit me, suits me, i like my, only interested
    lebih suka, lebih senang, lebih nyaman, lebih memilih, mending, sukanya, maunya, prefiero, preferimos, me gusta mas, lieber, bevorzuge, am liebsten, prefere, preferons, j'aime mieux
    更喜欢, 比较喜欢, 偏好, 偏爱, 宁愿, 我只, 习惯, 优先, ほうが好き, 方が好き, ほうがいい, 方がいい, 好み, 優先, 派です
    prefiro, preferisco, liever, предпочитаю, wolę, tercih`,
  dislike: `dislike, dislikes, detest, despise, loathe, can't stand, cannot stand, can't bear, aversion, averse, not a fan, not a big fan, not into, not interested, no interest, not keen, not fond, do not like, don't enjoy, do not enjoy, don't care for, i avoid, strictly avoid, actively avoid, to avoid, steer clear, stay away, refuse, opposed, not comfortable, uncomfortable, dealbreaker, not my thing, i will not, do not want, unappealing, overwhelming, put off
    tidak suka, gak suka, nggak suka, ga suka, kurang suka, benci, menghindari, tidak tertarik, tidak mau, gak mau, anti
    no me gusta, no me gustan, odio, detesto, no soporto, no aguanto, evito, no me interesa, no me interesan, no quiero
    mag kein, mag keine, mag keinen, mag ich nicht, hasse, nicht ausstehen, nicht leiden, meide, nicht in frage, will keine
    n'aime pas, deteste, supporte pas, j'evite, horreur de, hors de question, veux pas
    不喜欢, 不喜歡, 不爱, 讨厌, 討厭, 受不了, 没兴趣, 不感兴趣, 苦手, 嫌い, 好きじゃない, 好きではない, 避け, 興味がな, 興味があり`,
  grumble: `hate, don't like, don't want, i won't, boring, tedious, annoying, stressful, distracting, i find, i struggle`,
  firm: `off limits, out of bounds, strongly, strictly, strong, strict, severe, severely, exclusively, firmly, actively, highly, whoever, whatever, regardless, no matter, even if, in general
    apa pun, pokoknya, sama sekali, sea quien sea, pase lo que pase, aunque sea, bajo ningun, egal, ausnahmslos, peu importe, quoi qu'il, 不管, 无论, 哪怕, どんな, 一切`,
  we: `we, our, kami, kita, nuestro, nuestra, nosotros, wir, unser, unsere, bei uns, nous, notre, nos, 我们, 咱, うち, 当店, 弊社`,
  negation: `not, no, isn't, aren't, doesn't, nothing, nobody, tidak, gak, nggak, ga, ni, nada, nadie, nicht, nichts, pas, rien, 不, ない, ません`,
  adds: `add, adding, include, including, import, importing, attach, install, invite, cc, allow, tambahkan, sertakan, anade, incluye, fuge, ajoute, inclus, 加上, 添加, 追加`,
  cannot: `can't, cannot, can not, unable, tidak bisa, gak bisa, nggak bisa, ga bisa, tidak kuat, gak kuat, no puedo, no puede, kann nicht, kann kein, kann keine, darf kein, darf keine, peux pas, peut pas, 不能, 不了, 不会, 没法, 無理, できない, できません, られない, られません`,
  abstain: `can't do, can't have, can't manage, don't eat, do not eat, doesn't eat, won't eat, can't eat, cannot eat, never eat, don't drink, do not drink, can't drink, don't drive, don't fly, don't do, don't use, don't wear, don't buy, don't own, don't take, don't work, given up, gave up, cut out
    tidak makan, gak makan, nggak makan, ga makan, tidak minum, gak minum, ga minum, bisa makan, pantang, no como, no come, no tomo, no bebo, puedo comer, no conduzco, no manejo
    esse kein, esse keine, esse keinen, isst kein, trinke kein, trinke keinen, mange pas, bois pas, conduis pas, 不吃, 不喝, 不能吃, 不能喝, 吃不了, 忌口, 戒了, 食べません, 食べない, 食べられ, 飲めな, 飲めません, 飲みません, 控えて`,
  condition: `allergic, allergy, allergies, intolerant, intolerance, sensitive to, sensitivity, vegan, vegetarian, pescatarian, kosher, halal, celiac, coeliac, gluten, lactose, keto, diet, diabetic, diabetes, asthma, epilepsy, arthritis, migraine, migraines, pregnant, wheelchair, crutches, disability, mobility, injury, chronic, phobia, fear of, afraid of, terrified of, scared of, claustrophobic, motion sickness, seasick, carsick, vertigo, dyslexic, dyslexia, adhd, autistic, deaf, hard of hearing, blind, colorblind, sober, blood pressure, cholesterol, bad knee, bad back, bad hip, pacemaker, tolerate, insomnia, eczema
    alergi, intoleransi, maag, asam urat, darah tinggi, kolesterol, asma, hamil, kursi roda, mabuk, fobia
    alergico, alergica, alergia, intolerante, celiaco, celiaca, vegano, vegana, vegetariano, vegetariana, diabetico, diabetica, embarazada, silla de ruedas, me mareo, miedo a, sienta mal
    allergisch, allergie, vertrage, vertragt, unvertraglichkeit, laktoseintolerant, laktoseintoleranz, zoliakie, vegetarier, vegetarierin, vegetarisch, veganer, veganerin, diabetiker, schwanger, rollstuhl, seekrank, hohenangst, flugangst
    allergique, vegetarien, vegetarienne, vegane, diabetique, enceinte, fauteuil roulant, mal de mer, vertige, phobie, peur de, digere
    过敏, 過敏, 不耐, 吃素, 素食, 清真, 糖尿病, 高血压, 痛风, 哮喘, 怀孕, 轮椅, 晕车, 晕船, 恐高, アレルギー, ベジタリアン, ヴィーガン, ビーガン, 高血圧, 喘息, 妊娠, 車椅子, 車いす, 酔い, 恐怖症, 体質
    allergico, allergica, аллергия, 알레르기, alerjim, uczulony, dị ứng, حساسية, एलर्जी`,
  limit: `only, at most, at least, no more than, max, maximum, minimum, limit, cap, capped, budget, tops, no later, no earlier, or less
    hanya, cuma, maksimal, minimal, paling lambat, batas, di atas, solo, maximo, como mucho, limite, presupuesto, nur, hochstens, mindestens, uniquement, seulement, plafond, au plus
    只, 最多, 至少, 上限, 超过, 以内, 预算, だけ, しか, のみ, までに, 予算, 超える`,
  permit: `you can, you may, allowed to, permission, without asking, no need to ask, automatically, boleh, otomatis, puedes, automaticamente, du darfst, du kannst, automatisch, tu peux, automatiquement, 你可以, 自动, ていい, てもいい, 自動`,
  manner: `answer in, reply in, respond in, write in, speak, concise, metric, units, spelling, indent, indentation, tabs, bullet points, markdown, jargon, call me, address me, refer to me, your answers, your replies, your responses, answers, replies, responses, emoji, emojis, tone, ask me, check with me, my approval
    panggil, jawaban, jawabannya, tanya dulu, llamame, respuestas, preguntame, tuteame, nenn mich, antworten, frag mich, duzen, appelle moi, reponses, demande moi, tutoie, 叫我, 称呼, 回答, 回复, 先问, 呼んで, 返事, 返信, 敬語`,
  noLonger: `any more, anymore, any longer, no longer, not needed, needs no, need no, no need, needn't, don't have to, don't need to, don't bother, can stop, stop doing, after all, doesn't apply, is over
    tidak lagi, tak lagi, sudah tidak, udah gak, udah ga, udah nggak, sudah nggak, sudah bukan, tidak usah, gak usah, nggak usah, ga usah, tidak perlu, gak perlu, nggak perlu, ga perlu, itu lagi, begitu lagi, gitu lagi, berhenti
    ya no, no hace falta, eso mas, hagas mas, nicht mehr, nicht langer, mehr notig, plus besoin, plus la peine, fais plus, suis plus, n'est plus, applique plus, veux plus, plus necessaire, ai plus
    不再, 不用再, 别再, 不要再, 不必再, 不需要了, 不用了, 不要了, 已经不, 可以停, なくていい, なくてもいい, なくて大丈夫, 不要です, いらない, もうしない, もうやめ`,
  retract: `drop the rule, drop that rule, forget what, forget that, forget the, forget about, forget i, forget my, scratch that, scratch the, scrap, strike that, never mind, nevermind, nvm, take that back, take it back, take back, taking back, disregard, ignore what, ignore my, withdraw, revoke, rescind, retract, lifted, lift the, dropped the, dropping the, cancel that, changed my mind, second thought, second thoughts
    lupakan, lupain, abaikan, batal, dibatalkan, cabut, dicabut, tarik kembali, tidak berlaku, gak jadi, nggak jadi, ga jadi, berubah pikiran
    olvida, olvidalo, olvidate, retiro, ignora, anulado, anula, sin efecto, cambiado de idea, cambie de opinion, cambiado de opinion
    vergiss das, vergiss was, vergiss die, vergiss den, nehme ich zuruck, aufgehoben, hinfallig, streich, ignorier, ignoriere, sich erledigt, anders uberlegt, entfallt
    oublie, je retire, laisse tomber, levee, change d'avis
    作废, 取消, 收回, 撤销, 撤回, 忘掉, 忘了我, 算了, 当我没说, 不算, 改主意, 解除, 忘れて, 取り消, 無視して, なしで, なしに, 廃止, 気が変わ
    abgeschafft, fallt weg, dir sparen, vergessen, gestrichen, supprime, abandonne, hemos quitado, se acabo, dihapus, scrapped, abolished, done away, なくし, なくなり, やめに
    esquece, esqueça, dimentica, vergeet, забудь, отменяю`,
  allowedAgain: `fine again, okay again, ok again, fine now, okay now, ok now, allowed again, free again, back on, back to normal, healed, cleared me, recovered, don't mind
    sudah boleh, udah boleh, boleh lagi, sudah bisa, udah bisa, sembuh, ya puedo, ya puedes, volver a, vuelto a, darf wieder, kannst wieder, wieder okay, wieder ok, wieder erlaubt, geht wieder, a nouveau, de nouveau, gueri
    又可以, 现在可以, 现在能, 没问题了, 恢复, もう大丈夫, 治った, 解禁`,
  nowadays: `now, these days, again, sekarang, sudah, udah, lagi, ahora, ya, al final, jetzt, wieder, doch, mehr, neuerdings, maintenant, plus, 现在, 已经, 再, もう, 今は, また`,
  earlier: `i said, i told you, i asked, earlier, previously, previous, used to, the old, tadi, sebelumnya, saya bilang, aku bilang, te dije, lo de, anterior, gesagt, das mit, fruhere, bisher, j'ai dit, precedente, 之前说, 刚才, 以前, 那条, 前に言った, さっき, の件`,
  change: `instead, rather than, switch, switched, switching, change, changed, changing, update, updated, correction, replace, replaces, replacing, moved to, make that, is now, are now, actually, new limit, new rule
    ganti, diganti, ubah, diubah, ralat, pindah, bukan, en vez de, en lugar de, cambio, cambia, corrijo, ahora, statt, anstatt, stattdessen, anderung, korrektur, inzwischen, nur noch, au lieu, plutot, changement, finalement, passe a
    改成, 改为, 改到, 改用, 改一下, 换成, 更正, 而不是, 変更, 代わりに, ではなく, じゃなくて, 訂正, やっぱり, 変え`,
  pointsBack: `do that, doing that, do this, doing this, do it, doing it, do so, that way, this way, like that, like this, that rule, this rule, that one, that permission, that instruction, scratch that, forget that, cancel that, ignore that, that back, it back, said that, stop that, make that, that's the, that's how
    begitu, gitu, begini, seperti itu, kayak gitu, yang tadi, yang itu, lakukan itu, aturan itu, eso, asi, hazlo, lo hagas, olvidalo, lo dicho, esa regla
    mach das, das nicht, vergiss das, immer so, die regel, das nehme, ca, cela, cette regle
    这样, 这么, 那些, 那样, 那么做, 那条, 刚才, それ, そうして, そのルール, 今の, さっきの`,
  extends: `that goes for, same goes, same for, same with, that applies, this applies, that includes, this includes, except, unless, the only exception, specifically, that means, by that i mean
    itu berlaku, kecuali, termasuk, lo mismo, eso incluye, excepto, salvo, das gilt, dasselbe gilt, außer, ca vaut, pareil pour, sauf, 除非, 除了, 包括, ただし`,
  once: `today, tonight, tomorrow, yesterday, this time, this once, this one, for now, right now, yet, this morning, this afternoon, this evening, this week, this weekend, next week, last night, last week, last year, ago, asap
    hari ini, besok, kemarin, malam ini, sore ini, kali ini, nanti, barusan, minggu depan, hoy, manana, ayer, esta noche, esta vez, esta tarde, todavia, por ahora, anoche
    heute, morgen, gestern, diesmal, noch nicht, gerade, erstmal, aujourd'hui, demain, hier, ce soir, cette fois, pas encore, pour l'instant
    今天, 明天, 昨天, 今晚, 这次, 暂时, 先别, 下周, 今日, 明日, 昨日, 今夜, 今回, まだ, とりあえず, 来週`,
  past: `was, were, wasn't, had, did, didn't, went, came, got, took, said, says, told, thought, found, saw, made, been, rang, sent, spent, knew, felt, bought, left, ended up, turned out
    tadi, ternyata, katanya, kata, akhirnya, waktu itu, habis, fue, era, estaba, estuve, dijo, dice, vino, tenia, habia, ha dicho, ha llamado, he estado, salio, hizo
    war, waren, hatte, hatten, wurde, kam, ging, sagt, meinte, gewesen, etait, avait, a dit, a ete, est venu, etais, avais, 刚, 结果, 原来, 终于, 去年, 他说, 她说, ました, でした, かった, だった, そうです, らしい`,
  hedge: `i think, i guess, i mean, i feel, i hope, i wish, i wonder, i bet, i know, maybe, probably, might, kind of, kinda, pretty, sometimes, seems, apparently, not sure, don't know, don't think, lol, haha, hahaha, wow, yeah, cool, fun, funny, awesome, super, though, idk, imo, gonna
    kayaknya, sepertinya, mungkin, wkwk, banget, creo que, quizas, a lo mejor, parece, jaja, ich glaube, vielleicht, wohl, irgendwie, je crois, je pense, peut etre, mdr, 好像, 可能, 觉得, 哈哈, 大概, と思う, かも, みたい, たぶん`,
  task: `write, draft, make me, give me, tell me, show me, help me, find, explain, summarise, summarize, translate, calculate, work out, fix, create, suggest, compare, look, read, rewrite, redo, let's, can you, could you, reword, shorten, turn this, turn it, take out, tell him, tell her, tell them, ask him, ask her, let him, let her, say that, make it, try
    buatkan, susun, susunkan, ringkas, bandingkan, bikin, bikinin, tulis, tuliskan, carikan, hitung, jelaskan, bantu, coba, escribe, dile, diles, resume, resumeme, traduce, compara, escribeme, redacta, hazme, dame, dime, busca, buscame, calcula, explicame, ayudame, prepara, preparame
    schreib, mach mir, sag mir, zeig mir, formulier, formuliere, fass, ubersetz, ubersetze, kurz das, erklare, erstell, schreibe, entwirf, gib mir, such, rechne, erklar, hilf, erstelle, ecris, dis moi, dis lui, propose, reformule, traduis, redige, fais moi, donne moi, trouve, calcule, explique, aide moi, 帮我, 一下, 写个, 写一, 给我写, 列个, 書いて, 作って, 探して, 教えて, 計算して, 考えて`,
  benefit: `helps, help you, help us, will help, ensures, improves, makes it, make it easier, easier, provides, allows, contributes, crucial, essential, powerful, benefits, readability, quality, skills, culture, collaboration, communication, feedback, productive, effectively, environment`,
  courtesy: `hesitate, feel free, reach out, let me know, any questions, questions, good work, great work, great job, keep up, your best, worry, thanks, thank you, welcome, glad, happy to, here to, good luck, proud, confident, appreciate, encourage, strive, success, succeed, growth, journey, opportunity, opportunities, is key, valuable
    terima kasih, makasih, semangat, sungkan, khawatir, gracias, no dudes, preocupes, danke, sorgen, merci, hesite, inquiete, 谢谢, 加油, 担心, ありがとう, 頑張, 遠慮, 心配`,
  shift: `goes up, go up, going up, gone up, went up, goes down, go down, gone down, comes down, come down, up to, down to, drops to, dropped to, rises, raise, raised, raising, lower, lowered, lowering, bump, bumped, increase, increased, increases, reduce, reduced, extend, extended, shortened, stretch, stretched, tighten, tightened, relax, relaxed, loosen, widen, widened, doubled, halved, moves to, moving to, has moved, shifts, shifted, pushed back, brought forward, becomes, takes over, taken over, taking over, took over, hands over, handed over, in place of, the new, revised
    naik, naikkan, naikin, dinaikkan, turun, turunkan, turunin, diturunkan, geser, digeser, dipindah, dipindahkan, maju, dimajukan, mundur, dimundurkan, diundur, diperpanjang, diperpendek, dikurangi, ditambah, dilonggarkan, diperketat, menjadi, berubah, beralih, dialihkan, digantikan, ambil alih, yang baru
    sube, suben, subo, subimos, subio, subelo, subela, baja a, bajan, bajo a, bajamos, bajalo, bajala, pasa a, pasan a, pasamos a, paso a, pasa al, se mueve, se adelanta, se retrasa, se recorre, se amplia, ampliamos, amplio, se reduce, reducimos, reduzco, se alarga, se acorta, aumenta, queda en, quedan en, dejalo en, sustituye, cambiamos, el nuevo, la nueva
    steigt, steigen, sinkt, sinken, erhoht, erhohe, erhohen, gesenkt, senke, senken, angehoben, reduziert, reduziere, verlangert, verkurzt, verschoben, verschiebt, verlegt, vorverlegt, wandert, rutscht, rauf, runter, hoch auf, gelockert, verscharft, ubernimmt, ubernommen, wechselt zu, gewechselt, umgestellt, geandert, andert, neuer, der neue, die neue, das neue
    passent a, passe au, passe de, passons a, monte a, montent, descend, descendent, grimpe, tombe a, augmente, augmentent, baisse, releve, abaisse, reduit, ramene, porte a, portee a, prolonge, allonge, raccourci, decale, decalee, deplace, deplacee, avance a, repousse, recule, bascule, devient, remplace, prend le relais, reprend, le nouveau, la nouvelle
    涨到, 涨成, 提到, 提高, 升到, 加到, 增加到, 降到, 降成, 降为, 减到, 减少到, 压到, 缩到, 缩短, 延长, 延到, 放宽, 放到, 收紧, 调到, 调成, 调整, 上调, 下调, 挪到, 移到, 提前到, 推迟, 推到, 换到, 换人, 改由, 改找, 改在, 改按, 变成, 接手, 转给
    上げ, 下げ, 増や, 減ら, 延ば, 伸ば, 延長, 短縮, 縮め, 広げ, 緩め, 早め, 遅らせ, ずら, 移し, 移り, 移動, 繰り, 切り替, 変わり, 改め, 改定, 引き継, 交代, にします, になりま`,
  ended: `is over, are over, is done, done with, is finished, has ended, is off, is gone, is history, is dead, can go, expired, lapsed, ditch, ditched, ditching, drop it, quit, lay off, knock it off, cut it out, enough of, enough with, give it a rest, do without, leave off, skip the, lose the, retire, retired, moot, obsolete, void, no limit, no cap, no restrictions, not an issue, off the hook, doesn't matter, stop adding, stopped
    selesai, berakhir, kelar, usai, stop, setop, hentikan, dihentikan, ditiadakan, hapus, buang, hilangkan, cukup, sudahi, udahan, gugur, bubar, nggak berlaku, gak berlaku, ga berlaku, nggak ada lagi, gak ada lagi, tidak ada lagi
    se termino, termino, terminado, acabado, se acabaron, basta, ya basta, ya estuvo, ya fue, dejalo, deja ya, deja eso, quita, quitalo, quito, quitamos, elimina, eliminamos, suprime, levanto, levantamos, se levanta, cancelado, cancelada, ahorrate, sobra, sobran, caduco, sin limite, es historia
    vorbei, erledigt, beendet, zu ende, schluss mit, passe, geschichte, vom tisch, weg, weglassen, lass das, lass es, sein lassen, bleiben lassen, aufhoren, spar dir, uberflussig, unnotig, gekippt, ausgelaufen, gilt nicht, brauchst nicht, musst nicht, hebe
    fini, finie, finis, finies, termine, terminee, arrete, arreter, on arrete, cesse, suffit, leve, annule, annulee, caduc, caduque, saute, enleve, retire, inutile, plus lieu, plus cours, plus d'actualite, tient plus, t'en passer, dispense, tomber
    结束, 到此为止, 停了, 停掉, 停止, 免了, 省了, 撤了, 撤掉, 去掉, 删了, 废了, 废除, 不搞了, 不做了, 不管了, 不限, 不作数, 到期, 过去了, 翻篇, 打住, 够了, 不必了
    終わり, 終了, おしまい, やめ, 止め, 中止, 撤回, 撤廃, 取りやめ, 不要, 要りません, いりません, 結構です, もういい, 外して, 卒業, 無効, 白紙, 気にしなくて, 気にせず`,
  unrestricted: `fair game, anything goes, is fine, are fine, is okay, are okay, welcome, freely, as you like, as you want, as long as you, whatever you, whenever you like, go ahead, go wild, free to, open to, open again, on the table, on the menu, available, like anyone, like everyone, no problem, all clear, green light
    bebas, silakan, terserah, sesukamu, sesuka, kapan saja, kapan aja, apa saja, apa aja, nggak apa, gak apa, gapapa, nggak masalah, gak masalah, tidak masalah, aman, dibuka, diperbolehkan
    libre, libres, libremente, libertad, sin problema, lo que quieras, como quieras, cuando quieras, sin miedo, a gusto, permitido, permitidos, bienvenidos, disponible, vale todo, de todo, ya se puede, ya puede, ya pueden, ya podemos
    frei, ruhig, gern wieder, erlaubt, in ordnung, kein problem, wie du willst, beliebig, jederzeit, willkommen, verfugbar, freigegeben, offen, nach belieben, durfen wieder
    librement, liberte, autorise, autorises, autorisee, permis, bienvenus, sans probleme, sans souci, comme tu veux, ce que tu veux, carte blanche, feu vert, n'importe, a ta guise, ouvert, possible
    随便, 随意, 随时, 放开, 尽管, 都可以, 都行, 都能, 没问题, 没关系, 无所谓, 自由, 解禁, 开放, 空出来, 可以了, 放心
    自由, 好きに, 好きな, 何でも, なんでも, いつでも, 構いません, かまいません, 構わない, 大丈夫, 平気, 問題ありません, 問題ない, 空き`,
  resumes: `go back to, going back to, back to, is back, are back, back in, resume, revert, as before, as usual, like before, normal, normally, the usual, the old way, once more
    kembali, balik, seperti biasa, kayak biasa, seperti semula, seperti dulu, kayak dulu, biasa lagi, biasa aja, biasa saja, bisa lagi
    vuelve a, vuelven a, vuelvo a, volvemos, vuelve, otra vez, de nuevo, como antes, como siempre, retoma, retomo, retomamos, recupero, regresa, regresamos, normalidad
    zuruck zu, zuruck zum, zuruck zur, wie fruher, wie vorher, wie gewohnt, wieder normal, ganz normal, wieder ganz
    reviens, revient, revenons, revenir, retour, reprends, reprendre, redevient, redeviennent, recommence, remets, retrouve, comme avant, normalement, rouvre
    照常, 照旧, 正常, 恢复, 回到, 改回, 换回, 重新, 又能, 跟以前一样, 原来的, 戻し, 戻り, 戻っ, 戻す, 元通り, 元に, 再開, 復活, 復帰, 普通に, 通常, 以前どおり, いつも通り`,
  therefore: `so, which means, that means, jadi, berarti, makanya, asi que, o sea, entonces, por eso, also, damit, deshalb, daher, heisst, heißt, donc, du coup, alors, 所以, 那就, 那么, 这下, なので, だから, ですから, というわけで, ということで, これで`,
  thisWork: `this, these, here, attached, below, above, pasted, this draft, the draft, that last, the last one, the second one, the first one, paragraph, version
    ini, berikut, terlampir, yang ini, paragraf, versi, este, esta, estos, estas, esto, aqui, adjunto, parrafo, borrador, diese, dieser, diesen, dieses, diesem, anbei, absatz, entwurf, fassung, ce, cet, cette, ces, ceci, voici, ci dessous, paragraphe, brouillon
    这个, 这份, 这篇, 这段, 这封, 这条, 这张, 这版, 下面, 这是, この, これ, こちら, 以下, 添付, 下書き`,
  edit: `add a, add the, put, swap, move, remove, delete, cut, trim, list, plan, check, send, reply, text, email, remind, book, order, print, sort, rank, group, convert, outline, sketch, walk me, talk me, figure out, brainstorm, recommend, pick, describe, mention, thank, rework, rephrase, polish, proofread, estimate, price, run, open, rename, implement, commit, tell, ask, give, make, do one, i need a, i need an, i need to, i want a, i want to
    buat, buatin, kasih, beri, berikan, tambahin, cari, cariin, cek, periksa, kirim, kirimkan, balas, balasin, ingatkan, ingetin, hitungkan, hitungin, rapikan, rapiin, urutkan, terjemahkan, jelasin, sarankan, perbaiki, pendekkan, sebutkan, rekap, tolong
    haz, hazlo, pon, ponle, ponme, agrega, agregale, revisa, manda, mandale, envia, contesta, contestale, responde, respondele, escribele, avisa, avisale, ordena, arma, armame, sugiere, sugiereme, proponme, explica, corrige, acorta, rehaz, organiza, saca, sacame, recuerdame, necesito un, necesito una
    mach, stell, setz, pruf, prufe, schau, guck, schick, antworte, sag, nenn, schlag, plan mir, sortier, sortiere, korrigier, uberarbeite, erganze, trag, erinner, erinnere, finde, vergleich, bau, ich brauche
    fais, prepare, ajoute, mets, verifie, regarde, envoie, reponds, previens, classe, trie, cherche, corrige, raccourcis, refais, resume, donne, indique, suggere, organise, rappelle moi, il me faut, j'ai besoin
    帮忙, 给我, 替我, 拟, 算算, 看看, 查查, 想几个, 出个, 做个, 做一, 排个, 列一, 改改, 回一, 发个, 整理, 推荐, 讲讲, 说说
    まとめて, 直して, 調べて, 挙げて, 並べて, 訳して, 見て, 組んで, 出して, 送って, 説明して, 提案して, 作成して, お願い`,
  reported: `he, she, he's, she's, his, her, him, they, wants, wanted, asked, asking, called, emailed, texted, wrote, thinks, claims, complained, a guy, a woman, a man, somebody, someone
    dia, beliau, bilang, nanya, minta, ngeluh, cerita, nelpon, ada yang, ella, quiere, quieren, pregunta, pregunto, pidio, pide, llamo, escribio, dicen, un senor, una senora
    er, ihm, ihn, fragt, gefragt, meint, behauptet, angerufen, geschrieben, jemand, elle, lui, veut, demande, m a, pretend, quelqu'un
    他, 她, 问我, 跟我说, 有个, 有人, 打电话来, 非要, 言われ, 聞かれ, 頼まれ, 言って, とのこと, だそう, 来て`,
  feeling: `tired, exhausted, shattered, nervous, worried, scared, excited, happy, sad, angry, furious, embarrassed, relieved, love, loved, laughed, cried, nice, lovely, great, perfect, awful, terrible, weird, stupid, ugh, oops, honestly
    capek, pusing, senang, seneng, sedih, kesal, kesel, malu, lega, bingung, ketawa, nangis, mantap, bagus, lucu, aduh, waduh, alhamdulillah
    cansado, cansada, agotada, nervioso, nerviosa, contento, contenta, feliz, triste, verguenza, risa, encanta, encanto, genial, perfecto, fatal, horrible, uf, madre mia
    mude, fertig, nervos, froh, traurig, sauer, peinlich, erleichtert, gelacht, geweint, toll, prima, perfekt, furchtbar, leider, zum gluck, puh
    fatigue, fatiguee, epuisee, creve, content, contente, ravi, ravie, honte, soulagee, ri, pleure, adore, parfait, affreux, bref, ouf
    累, 开心, 高兴, 难过, 生气, 气死, 紧张, 尴尬, 笑, 哭, 不错, 挺好, 太好, 头疼, 唉, 居然, 竟然, 差点, 疲れ, 嬉し, うれし, 悲し, 緊張, 恥ずかし, ほっと, 泣, 困っ, びっくり, しまい, しまっ, 助かり`,
  anyone: `nobody, no one, everyone, everybody, whoever, anybody, customers, clients, guests, tenants, students, pupils, patients, staff, members, parents, kids, children, visitors, volunteers, suppliers, invoices, quotes, orders, bookings, payments, refunds, deliveries, meetings, appointments, emails, messages, posts, prices
    siapa saja, siapapun, pelanggan, pembeli, tamu, penghuni, murid, siswa, pasien, karyawan, anggota, pembayaran, pesanan, tagihan
    ningun, ninguna, quien, todo lo que, lo que sea, clientes, huespedes, inquilinos, alumnos, pacientes, socios, ninos, proveedores, facturas, presupuestos, pedidos, pagos, reservas, reuniones, citas, correos, precios
    niemand, keiner, wer, alles, kunden, gaste, mieter, schuler, patienten, mitglieder, kinder, eltern, rechnungen, angebote, bestellungen, termine, preise
    personne, aucun, aucune, quiconque, tout ce qui, les clients, les eleves, les enfants, les parents, les patients, factures, les devis, commandes, paiements, reunions, les prix, tarifs
    任何人, 谁都, 谁也, 凡, 客户, 顾客, 客人, 学生, 家长, 员工, 会员, 本店, 誰も, 誰で, 全員, どなた, お客様, 生徒, 保護者, スタッフ, 会員`,
  routine: `goes to, go to, goes through, go through, goes out, go out, goes in, goes on, comes from, come from, stays, stay, belongs to, belong to, is for, are for, reserved, handles, in charge, counts as, gets, due, per, an hour, a day, a week, a month, in advance, up front, in writing, first, until, closed, period, full stop
    lewat, melalui, khusus, urusan, dipegang, tetap, di muka, dulu, sampai, sehari, seminggu, sebulan, tutup, libur, titik
    va a, van a, va con, van con, va en, van en, pasa por, pasan por, se queda, se quedan, se encarga, se paga, se pagan, se cobra, se cobran, se hace, se hacen, lleva, llevan, le toca, reservado, por adelantado, por escrito, al dia, por hora, al mes, primero, hasta que, y punto
    geht an, gehen an, lauft uber, laufen uber, bleibt, bleiben, gehort, gehoren, gilt, gelten, zustandig, reserviert, werden, gibt es, pro, im voraus, vorab, schriftlich, zuerst, erst, spatestens, punkt
    passe par, passent par, vont a, reste, restent, s'occupe, reserve, reserves, se fait, se font, se paie, se regle, par jour, par semaine, par mois, de l'heure, d'avance, par ecrit, d'abord, tant que, point
    归, 由, 负责, 留给, 固定, 为准, 按, 须, 先, 才能, 提前, 书面, 不接, 不收, 担当, ことにして, ことになって, 決めて, 通して, 経由, 固定, につき, あたり, 前払い, 事前, てから, お断り, 受けません, しません`,
} as const;

export type Cue = keyof typeof CUE_PHRASES;
