// One person's journey: each visit with the links that lead to it, then similar tracks that were not linked.

const MOST_SIMILAR = 6;

function journey(person) {
  const visits = people.get(person);
  const own = links.filter((link) => link.linked && link.first.person === person);
  const cameras = new Set(visits.map((track) => track.camera));
  const span = clock.range(visits[0].start, most(visits.map((track) => track.end)));
  const steps = visits.map((track, index) => [
    own.filter((link) => link.second === track).map((link) => linkStep(link, visits[index - 1])),
    visitStep(track),
  ]);
  const similar = similarPairs(person);
  return html(
    "article.panel.journey",
    { style: { "--person": colour(person) } },
    html("a.back", { href: "#people" }, "← All people"),
    html(
      "div.heading",
      html("h2", personName(person)),
      html("p.muted", `${counted(visits.length, "visit")} in ${counted(cameras.size, "camera")} · ${span}`),
      answers.size > 0 && saveButton(),
    ),
    html("ol.steps", steps),
    html("h3", "Similar, but not linked"),
    similar.length ? html("div.similar", similar.map(similarCard)) : html("p.muted", "No other track comes close."),
    html("p.muted.command", "As a clip: ", html("code", `widearea render RUN --person ${person}`)),
  );
}

const visitStep = (track) =>
  html(
    "li.visit",
    html(
      "div",
      html("strong", track.camera),
      html("p", clock.range(track.start, track.end)),
      html("p.muted", `${duration(track.end - track.start)} · track ${track.track}`),
    ),
    pictures(track),
  );

function linkStep(link, previous) {
  return html(
    "li.link",
    html(
      "span",
      describeGap(link.first, link.second),
      link.first !== previous && html("span.muted", ` (track ${link.first.track})`),
    ),
    confidence(link),
    truthBadge(link),
    answerButton(link, false, "Different people", redraw),
  );
}

/** Near misses first, then tracks that only look alike. Each pair's `second` is the other person's track. */
function similarPairs(person) {
  const isOwn = (track) => track.person === person;
  const missed = links
    .filter((link) => !link.linked && isOwn(link.first) !== isOwn(link.second))
    .map((link) => (isOwn(link.first) ? link : { ...link, first: link.second, second: link.first }))
    .sort((a, b) => b.confidence - a.confidence);
  const alike = data.similar
    .filter(({ track }) => isOwn(tracks.get(track)))
    .map(({ track, other, distance }) => ({ first: tracks.get(track), second: tracks.get(other), distance }))
    .sort((a, b) => a.distance - b.distance);
  const byOther = grouped([...missed, ...alike], (pair) => pair.second);
  return [...byOther.values()].map(([best]) => best).slice(0, MOST_SIMILAR);
}

const similarCard = (pair) =>
  html(
    "div.brief",
    html("a", personLink(pair.second.person), { tabindex: -1 }, picture(pair.second)),
    html(
      "div",
      html("a", personLink(pair.second.person), personName(pair.second.person)),
      html("p.muted", whereAndWhen(pair.second)),
      html(
        "p",
        pair.confidence === undefined ? html("span.badge", `distance ${pair.distance.toFixed(2)}`) : confidence(pair),
        " ",
        truthBadge(pair),
      ),
      inForce.has(pairKey(pair)) && html("p", html("span.badge", "ruled out")),
      answerButton(pair, true, "Same person", redraw),
    ),
  );
