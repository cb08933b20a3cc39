// Scores against ground truth, and plots of them.

const HEADLINE_SCORES = {
  HOTA: "detection and identity",
  IDF1: "boxes with the right identity",
  MOTA: "misses, false boxes, switches",
  link_recall: "true handovers found",
  link_precision: "handovers that are right",
};
const PLOT = { width: 400, height: 280, left: 48, right: 388, top: 12, bottom: 236 };
const CONFIDENCE_BINS = 5;
const scoreName = (key) => key[0].toUpperCase() + key.slice(1).replaceAll("_", " ");

function scoresView() {
  const { overall, tables, notes } = data.scores;
  const headline = Object.entries(HEADLINE_SCORES).filter(([key]) => key in overall);
  const judged = links
    .filter((link) => link.round !== 0 && trulySame(link) !== undefined)
    .sort((a, b) => b.confidence - a.confidence);
  return [
    html(
      "div.figures",
      headline.map(([key, meaning]) => figure(scoreName(key), overall[key].toFixed(1), meaning)),
    ),
    notes.map((note) => html("p.notice", note)),
    html(
      "div.plots",
      panel("By camera", null, scoreBars(tables[0].rows)),
      judged.length > 0 && [
        panel("Precision of links", "Links and near misses, most confident first.", precisionPlot(judged)),
        panel("Calibration", "On the diagonal, confidence means what it says.", calibrationPlot(judged)),
      ],
    ),
    tables.map(({ title, rows }) => panel(title, null, scoreTable(rows))),
  ];
}

function scoreTable(rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const isShare = (key) => /^[A-Z]|^link_/.test(key);
  const cell = (row, key) => (typeof row[key] === "number" && isShare(key) ? row[key].toFixed(1) : row[key]);
  return table(
    columns.map(scoreName),
    rows.map((row) => columns.map((key) => cell(row, key))),
  );
}

function scoreBars(rows) {
  const bar = (row, key) => [
    html("span.muted", key),
    html("div.meter", html(`div.${key}`, { style: { width: percent(Math.max(row[key], 0) / 100) } })),
    html("span", row[key].toFixed(1)),
  ];
  return html(
    "div.score-bars",
    rows.map((row) => [html("strong", row.camera), bar(row, "HOTA"), bar(row, "IDF1")]),
  );
}

function precisionPlot(judged) {
  let right = 0;
  const points = judged.map((link, index) => [index + 1, (right += trulySame(link)) / (index + 1)]);
  const longest = 4 * Math.ceil(judged.length / 4);
  return plot("Pairs accepted", longest, (place) =>
    svg("polyline.curve", { points: [[0, points[0][1]], ...points].map(place).join(" ") }),
  );
}

function calibrationPlot(judged) {
  const bins = grouped(judged, (link) => Math.min(Math.floor(link.confidence * CONFIDENCE_BINS), CONFIDENCE_BINS - 1));
  const dot = (bin, place) => {
    const [stated, right] = [(link) => link.confidence, trulySame].map((value) => sum(bin.map(value)) / bin.length);
    const [cx, cy] = place([stated, right]);
    const text = `${counted(bin.length, "pair")}: confidence ${stated.toFixed(2)}, ${Math.round(100 * right)}% right`;
    return svg(
      "circle.dot",
      { cx, cy, r: 3 + 8 * Math.sqrt(bin.length / judged.length) },
      tooltip(() => text),
    );
  };
  return plot("Confidence", 1, (place) => [
    svg("polyline.diagonal", { points: `${place([0, 0])} ${place([1, 1])}` }),
    [...bins.values()].map((bin) => dot(bin, place)),
  ]);
}

/** Axes from 0 to `longest` and from 0 to 100%. `draw` is given the function that places an [x, y] on them. */
function plot(label, longest, draw) {
  const { width, height, left, right, top, bottom } = PLOT;
  const place = ([x, y]) => [left + (x / longest) * (right - left), bottom - y * (bottom - top)];
  const grid = [0, 0.25, 0.5, 0.75, 1].map((share) => {
    const [x, y] = place([share * longest, share]);
    return [
      svg("path.grid", { d: `M${left} ${y}H${right}M${x} ${top}V${bottom}` }),
      svg("text", { x, y: bottom + 14 }, share * longest),
      svg("text", { x: left - 16, y }, 100 * share),
    ];
  });
  return svg(
    "svg.plot",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `Share right against ${label}` },
    grid,
    svg("text", { x: (left + right) / 2, y: height - 10 }, label),
    svg("text", { transform: `translate(8 ${(top + bottom) / 2}) rotate(-90)` }, "Same person, %"),
    draw(place),
  );
}
