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
    alergi, intoleransi, maag, asam urat, darah tinggi, kolesterol, asma, hamil, kursi roda, mabuk, fobia, takut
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
} as const;

export type Cue = keyof typeof CUE_PHRASES;
