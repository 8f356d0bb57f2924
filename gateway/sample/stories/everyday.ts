import { drawBarChart } from "../chart-image.ts";
import { LARGE_MODEL, LOCAL_MODEL, MEDIUM_MODEL, type Story } from "../story.ts";

export const main: Story = {
  key: "agent:main:main",
  model: LARGE_MODEL,
  minutesAgo: 32,
  tellEarlier(chat) {
    chat.user(
      "The boiler was serviced today. Keep a note: certificate GS-40718, and the next service is due in a year.",
    );
    chat.tool(
      "write",
      { path: "notes/house.md", content: "# House\n\n- Boiler: certificate GS-40718. Service yearly.\n" },
      "Wrote notes/house.md",
    );
    chat.reply("Saved in `notes/house.md`.");
    chat.user("I have half a squash, a tin of chickpeas and some feta. Dinner?");
    chat.reply(
      "Roast the squash and chickpeas with oil and cumin at 220 °C for 25 minutes, until the chickpeas rattle. Crumble the feta over them, and add lemon if you have one.",
    );
  },
  tell(chat) {
    const png = drawBarChart([310, 285, 260, 215, 190, 175, 180, 420, 205, 240, 280, 320]);
    chat.user("This is our electricity use by month, January to December. Does anything look wrong?", { png });
    chat.reply(
      "August does. The rest is the usual curve, high in winter and low in summer, but August is **more than twice July** and the highest of the year.\n\nThe likely causes are a catch-up after estimated readings, or something that ran all month: an immersion heater, a dehumidifier, air conditioning.",
      "Twelve bars in a smooth U, except the eighth. September goes straight back to the curve, so it is a one-off and no new appliance.",
    );
    chat.user("We had a dehumidifier going after the leak! It's 320 W. Would that explain an extra 235 kWh?");
    chat.reply(
      "Almost exactly:\n\n```\n0.32 kW × 24 h × 31 days = 238 kWh\n```\n\nIf you are claiming for the leak, add it. Insurers often cover the cost of drying out.",
    );
    chat.user("Good idea. Draft two lines for the claim, number HC-558203.");
    chat.reply(
      "> Please add the cost of drying the property to claim HC-558203. A 320 W dehumidifier ran throughout August and used about 238 kWh, as the attached bills show.",
    );
  },
};

export const garden: Story = {
  key: "agent:main:telegram:group:-1002047713",
  model: LOCAL_MODEL,
  minutesAgo: 125,
  row: { chatType: "group", channel: "telegram", subject: "Community garden", displayName: "Community garden" },
  tell(chat) {
    chat.user("We need a date for the work day. Assistant, can you keep track of who is doing what?", {
      sender: "Chair",
    });
    chat.reply("Gladly. Tell me which Saturday suits you and what you can take on.");
    chat.user("The 17th is best for me. And nobody is to spend more than £50 without asking me first.", {
      sender: "Treasurer",
    });
    chat.reply("NO_REPLY");
    chat.user("17th works. I'll mend the gate. No strimming near the hives, please, it upsets them.", {
      sender: "Beekeeper",
    });
    chat.reply("NO_REPLY");
    chat.user(
      "I can get woodchip for the paths. It's £18 a cubic metre. How much do we need for 60 m of path, 80 cm wide?",
      { sender: "Plot 12" },
    );
    chat.reply(
      "At 7.5 cm deep that is 60 × 0.8 × 0.075 = **3.6 m³**, or £64.80. It's over the £50 limit, so it needs the Treasurer's yes.",
    );
    chat.user("Approved. Keep the receipt.", { sender: "Treasurer" });
    chat.reply("NO_REPLY");
    chat.pause(35);
    chat.user("Where have we got to?", { sender: "Chair" });
    chat.reply(
      "**Saturday the 17th**\n\n- [x] Gate: Beekeeper\n- [x] Woodchip: Plot 12 (£64.80, approved)\n- [ ] Wheelbarrows\n- [ ] Tea\n\nNo strimming near the hives.",
    );
  },
};

export const translation: Story = {
  key: "agent:main:museum-signs",
  model: MEDIUM_MODEL,
  minutesAgo: 1500,
  row: { label: "Museum signs 案内表示" },
  tell(chat) {
    chat.user(
      "博物館の案内表示を翻訳しています。「展示品にはお手を触れないでください」を英語と中国語にしてください。命令口調は避けたいです。",
    );
    chat.reply(
      "やわらかい表現にしました。\n\n| 言語 | 表示 |\n|---|---|\n| 英語 | Thank you for not touching the exhibits. |\n| 中国語（簡体字） | 请勿触摸展品，感谢您的配合。 |\n\nどちらも感謝の言葉を添えて、お願いの形にしています。",
    );
    chat.user("أحتاج إلى اللافتة نفسها بالعربية، ومعها مواعيد الزيارة: من التاسعة صباحًا إلى الخامسة مساءً.");
    chat.reply(
      "هذه صيغة مهذبة تناسب المتحف:\n\n> يُرجى عدم لمس المعروضات، وشكرًا لتعاونكم.\n\nمواعيد الزيارة: من الساعة التاسعة صباحًا حتى الخامسة مساءً.",
    );
    chat.user("再加一条：可以拍照，但不能用闪光灯。要中文和日文。");
    chat.reply(
      "- 中文：欢迎拍照，请勿使用闪光灯。\n- 日文：写真撮影は可能です。フラッシュのご使用はご遠慮ください。\n\n先说可以做什么，再说限制，语气会更友好。",
    );
  },
};

const BACKUP_JOB = "b7e3a914-62cd-4d08-8f5b-1a9c30e4d276";

export const backupCheck: Story = {
  key: `agent:main:cron:${BACKUP_JOB}`,
  model: LOCAL_MODEL,
  minutesAgo: 410,
  row: { label: "Cron: Backup check" },
  tell(chat) {
    chat.user(`[cron:${BACKUP_JOB} Backup check] Check last night's backup. Speak up only if something is wrong.`);
    chat.tool(
      "exec",
      { command: "restic check" },
      "load indexes\ncheck all packs\ncheck snapshots, trees and blobs\n[0:12] 100.00%  31 / 31 snapshots\nno errors were found",
    );
    chat.reply("NO_REPLY");
  },
};

export const sourdough: Story = {
  key: "agent:main:sourdough",
  model: LOCAL_MODEL,
  minutesAgo: 17_500,
  state: "archived",
  row: { label: "Dense sourdough" },
  tell(chat) {
    chat.user(
      "My sourdough keeps coming out dense, with a few big tunnels. I let it rise for four hours, and the kitchen is about 18 °C.",
    );
    chat.reply(
      "Tunnels in a tight crumb mean that it needs longer. Four hours suits a warm kitchen; at 18 °C, expect ten or more. Go by the dough: shape it when it has grown by about three quarters and wobbles.",
    );
    chat.pause(2800);
    chat.user("Eleven hours did it. Best loaf so far.");
    chat.reply("Good. Expect that time to roughly halve in summer.");
  },
};
