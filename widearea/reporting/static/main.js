// Which view is shown follows the address: #overview, #people, #people/7, #review or #scores.

const views = new Map([
  ["overview", { title: "Overview", draw: overview, filtered: true }],
  ["people", { title: "People", draw: peopleView, filtered: true, count: people.size }],
  ["review", { title: "Review", draw: reviewView, count: doubtfulPairs.length }],
]);
if (data.scores) views.set("scores", { title: "Scores", draw: scoresView });

function address() {
  const [name, argument] = location.hash.slice(1).split("/");
  return views.has(name) ? [name, argument] : ["overview"];
}

function redraw() {
  const [name, argument] = address();
  const view = views.get(name);
  for (const tab of find("nav").children) tab.setAttribute("aria-current", tab.hash === `#${name}`);
  filterForm.hidden = !view.filtered;
  find("#tooltip").hidden = true;
  const partial = people.size < data.totals.people;
  const notice =
    partial &&
    html(
      "p.notice",
      `Only the first ${number(people.size)} people are listed and drawn. Totals and flows count everyone.`,
    );
  find("main").replaceChildren(html("div.view", notice, view.draw(argument)));
}

document.title = `${data.name} · widearea`;
find("h1").append(data.name, html("span.muted", clock.oneDay ? clock.date(clock.span[0]) : ""));
find("nav").append(
  ...[...views].map(([name, { title, count }]) =>
    html("a", { href: `#${name}` }, title, count > 0 && html("span.badge", number(count))),
  ),
);
find("footer").append(
  html("p", "Links are estimates. Check the pictures before you rely on one."),
  html(
    "p",
    [
      `widearea ${data.version}`,
      ...Object.values(data.models),
      `Emax ${data.totals.emax} (${data.totals.emax_source})`,
      `Tmax ${data.tmax} s`,
    ].join(" · "),
  ),
);
restoreAnswers();
startFilters(() => {
  if (address()[1]) history.replaceState(null, "", "#people");
  redraw();
});
addEventListener("hashchange", () => {
  redraw();
  scrollTo(0, 0);
});
addEventListener("keydown", (event) => address()[0] === "review" && reviewKey(event));
redraw();
