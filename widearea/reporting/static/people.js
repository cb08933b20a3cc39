// The list of people, beside the journey of the chosen one.

const PAGE_SIZE = 60;
const listing = { list: null, key: null }; // kept while the filter stays the same, so that it keeps its scroll position

function peopleView(chosen) {
  const filter = readFilter();
  const key = filter.people.join();
  const person = people.has(Number(chosen)) ? Number(chosen) : filter.people[0];
  if (person === undefined)
    return nothing(people.size ? "Nobody matches these filters." : "Nobody was found in this footage.");
  if (listing.key !== key) Object.assign(listing, { key, list: peopleList(filter.people) });
  const { list } = listing;
  const { scrollTop } = list;
  queueMicrotask(() => (list.scrollTop = scrollTop));
  for (const card of list.querySelectorAll("a")) card.setAttribute("aria-current", card.hash === `#people/${person}`);
  return html(chosen ? "div.people.chosen" : "div.people", list, journey(person));
}

function peopleList(listed) {
  let shown = 0;
  const more = html("button.more", "Show more");
  const list = html("div.cards", more);
  const extend = () => {
    more.before(...listed.slice(shown, (shown += PAGE_SIZE)).map(personCard));
    more.hidden = shown >= listed.length;
  };
  more.addEventListener("click", extend);
  new IntersectionObserver(([button]) => button.isIntersecting && extend()).observe(more);
  extend();
  return list;
}

function personCard(person) {
  const visits = people.get(person);
  const route = visits.map((track) => track.camera).filter((camera, index, all) => camera !== all[index - 1]);
  return html(
    "a.card",
    personLink(person),
    html(
      "div.pictures",
      visits.slice(0, 3).map((track) => picture(track)),
    ),
    personName(person),
    html("span.muted", route.join(" → ")),
    html("span.muted", `${clock.write(visits[0].start)} · ${counted(visits.length, "visit")}`),
  );
}
