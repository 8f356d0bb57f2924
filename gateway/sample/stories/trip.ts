import { clock, lines, seededDice } from "../records.ts";
import { LOCAL_MODEL, type Story } from "../story.ts";

function departures(seed: number, minutes: number): string {
  const dice = seededDice(seed);
  const rows = lines(196, (index) => {
    const leaves = 6 * 3600 + (index % 28) * 1800 + dice.between(0, 20) * 60;
    const [from, to] = [leaves, leaves + (minutes + dice.between(0, 25)) * 60].map((time) => clock(time).slice(0, 5));
    return `${10 + Math.floor(index / 28)} May | ${from} | ${to} | €${dice.between(12, 34)} | ${dice.between(3, 80)} seats`;
  });
  return `Date | Leaves | Arrives | From | Free\n${rows}`;
}

function guesthouses(seed: number): string {
  const dice = seededDice(seed);
  return lines(110, (index) => {
    const name = `${dice.pick(["Casa", "Pátio", "Solar", "Varanda"])} ${dice.pick(["do Rio", "das Flores", "da Sé", "do Largo", "da Ponte", "dos Arcos"])}`;
    const access = dice.pick(["lift", "ground floor", "third floor, no lift", "stairs only"]);
    return `${index + 1}. ${name}: €${dice.between(68, 190)} a night, rated ${dice.between(78, 97) / 10}, ${access}, ${dice.between(3, 25)} min from the station`;
  });
}

/** The summary keeps the budget and loses the stairs, and the very next suggestion shows it. */
export const trip: Story = {
  key: "agent:main:portugal",
  model: LOCAL_MODEL,
  minutesAgo: 55,
  state: "pinned",
  row: { label: "Portugal by train" },
  tell(chat) {
    chat.user(
      "Help me plan a week in Portugal with my mother, 10 to 16 May. Trains only, at most €140 a night. She can't manage stairs, so every place we stay needs a lift or a ground-floor room. Don't book anything until I confirm.",
    );
    const outline = chat.reply(
      "A line from south to north keeps the journeys short:\n\n| Nights | Where | Why |\n|---|---|---|\n| 10–11 May | Lisbon | Stay in the Baixa, the flat part |\n| 12 May | Coimbra | The old library, and a break halfway |\n| 13–15 May | Porto | With a day up the Douro |\n\nAll three are hilly, so I'd allow for a few short taxi rides.",
      "Six nights, by rail, with someone who can't climb. Fewer moves are better, and the neighbourhood matters as much as the hotel.",
    );
    chat.user("What if we went south to the Algarve instead?");
    chat.reply(
      "It's flatter, and about three hours from Lisbon to Faro. Tavira would make a quiet base. You would trade the Douro and the cities for beaches and salt marshes.",
    );
    chat.branchFrom(outline);
    chat.user("North it is. Find the trains, and nothing that leaves before 9.");
    chat.tool("web_search", { query: "Lisbon to Coimbra trains 10-16 May" }, departures(1, 100));
    chat.tool("web_search", { query: "Coimbra to Porto trains 10-16 May" }, departures(2, 65));
    chat.reply(
      "Both legs run about every half hour and cost €12 to €34 each. A late-morning train on the 12th, and another on the 13th, would get you to each town in time for lunch.",
    );
    chat.user("I've bought the first leg myself, the reference is CP-7K42QX. Now the hotels in Lisbon and Coimbra.");
    chat.tool("web_search", { query: "Lisbon Baixa guesthouse twin room 10-12 May" }, guesthouses(3));
    chat.tool("web_search", { query: "Coimbra guesthouse twin room 12 May" }, guesthouses(4));
    chat.reply(
      "About half of these have only stairs, so I've set those aside. That still leaves a good choice under €140 in both towns. In Coimbra, stay by the river and take a taxi up to the university.",
    );
    chat.pause(1300);
    chat.user("Is the Douro day too much for her?");
    chat.tool("web_search", { query: "Porto to Pinhão trains 10-16 May" }, departures(5, 135));
    chat.reply(
      "It's about two and a half hours each way, but seated throughout, and the view is the point of it. At Pinhão the quay is a short walk from the station.",
    );
    const kept = chat.user("Lovely, let's do that on the 14th.");
    chat.reply("The Douro is down for 14 May. That leaves only the three nights in Porto to settle.");
    chat.compact(
      "## Goal\nPlan a week in Portugal by train for two, 10–16 May.\n\n## Constraints & Preferences\n- Up to €140 a night.\n- The user likes scenic routes and a relaxed pace.\n\n## Progress\n- Route: Lisbon, Coimbra, Porto, with a day trip to Pinhão.\n- The first train is booked. Lisbon and Coimbra have been searched for rooms.\n\n## Next Steps\n- Find a place to stay in Porto.",
      kept,
    );
    chat.user("So where should we stay in Porto?");
    chat.tool("web_search", { query: "Porto Ribeira guesthouse twin room 13-16 May" }, guesthouses(6));
    chat.reply(
      "For the view, take an attic room in the Ribeira. The old houses there have no lifts, but three flights up you look straight over the river. Shall I book one?",
    );
    chat.user("No! She can't do stairs. That was the first thing I told you.");
    chat.tool("web_search", { query: "Porto step-free guesthouse Aliados lift 13-16 May" }, guesthouses(7), {
      text: "I'm sorry. That isn't in my notes from earlier, and it should have been. I'll search again.",
    });
    chat.reply(
      "Around Aliados the ground is gentler, and São Bento station is close by for the Douro train. I'll shortlist only rooms with a lift or on the ground floor, and ask each whether there is a step at the front door.",
    );
  },
};
