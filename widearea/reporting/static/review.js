// The review queue: pairs of tracks side by side, the most doubtful first.

const allPairs = links
  .filter((link) => link.round !== 0 && !inForce.has(pairKey(link)))
  .sort((a, b) => Math.abs(a.confidence - 0.5) - Math.abs(b.confidence - 0.5));
const doubtfulPairs = allPairs.filter((link) => !link.linked || link.confidence < data.confident);
const queue = { pairs: doubtfulPairs.length ? doubtfulPairs : allPairs, place: null };

function moveInQueue(step) {
  queue.place = Math.min(Math.max(queue.place + step, 0), queue.pairs.length);
  redraw();
}

function reviewKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || (event.repeat && event.key.length === 1)) return;
  const give = (same, step) => () => {
    if (queue.pairs[queue.place]) answer(queue.pairs[queue.place], same);
    moveInQueue(step);
  };
  const action = {
    y: give(true, 1),
    n: give(false, 1),
    u: give(undefined, 0),
    arrowleft: () => moveInQueue(-1),
    arrowright: () => moveInQueue(1),
    s: saveCorrections,
  }[event.key.toLowerCase()];
  if (action) event.preventDefault();
  action?.();
}

function reviewView() {
  const { pairs } = queue;
  const isAnswered = (pair) => answers.has(pairKey(pair));
  queue.place ??= Math.max(
    pairs.findIndex((pair) => !isAnswered(pair)),
    0,
  );
  const [pair, answered] = [pairs[queue.place], pairs.filter(isAnswered).length];
  const widen = ({ target }) => {
    Object.assign(queue, { pairs: target.checked ? allPairs : doubtfulPairs, place: null });
    redraw();
  };
  const keys = { Y: "same", N: "different", "← →": "move", U: "take back", S: "save" };
  return html(
    "section.panel.review",
    html(
      "div.heading",
      html("h2", pair ? `Pair ${number(queue.place + 1)} of ${number(pairs.length)}` : "Review"),
      html("p.muted", `${number(answered)} answered`),
      html(
        "label.muted",
        html("input", { type: "checkbox", checked: pairs === allPairs ? "" : null, onchange: widen }),
        " Confident links too",
      ),
      saveButton(),
    ),
    html("progress", { value: answered, max: pairs.length || 1 }),
    pair ? comparison(pair) : endOfQueue(),
    html(
      "p.keys.muted",
      Object.entries(keys).map(([key, meaning]) => html("span", html("kbd", key), ` ${meaning}`)),
    ),
    html("p.muted.command", "Save, then link again: ", html("code", "widearea link RUN --corrections FILE")),
  );
}

function comparison(pair) {
  const side = (track) =>
    html(
      "div.side",
      pictures(track),
      html("a", personLink(track.person), personName(track.person)),
      html("p.muted", `${whereAndWhen(track)} · track ${track.track}`),
    );
  const advance = (given) => moveInQueue(given ? 1 : 0);
  return [
    html(
      "p.facts",
      html("strong", pair.linked ? "Linked" : "Near miss, not linked"),
      confidence(pair),
      html("span.muted", `${describeGap(pair.first, pair.second)} · distance ${pair.distance.toFixed(2)}`),
      truthBadge(pair),
    ),
    html("div.sides", side(pair.first), side(pair.second)),
    html(
      "div.choices",
      html(
        "button",
        { onclick: () => moveInQueue(-1), "aria-label": "Previous pair", disabled: queue.place ? null : "" },
        "←",
      ),
      answerButton(pair, true, "Same person", advance),
      answerButton(pair, false, "Different people", advance),
      html("button", { onclick: () => moveInQueue(1), "aria-label": "Next pair" }, "→"),
    ),
  ];
}

function endOfQueue() {
  if (!queue.pairs.length) return nothing("There is nothing to review.");
  return [
    nothing("That was the last pair."),
    html("div.choices", html("button", { onclick: () => moveInQueue(-1) }, "← Back")),
  ];
}
