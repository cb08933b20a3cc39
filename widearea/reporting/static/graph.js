// The camera graph, and a table of its flows and transit times.

const GRAPH = { width: 480, height: 320, margin: 44 };
const MOST_LABELLED_CAMERAS = 4; // between more, labels would hide the arrows

const describeTransit = (flow) => (flow.median < -data.clockSlack ? "overlap" : duration(Math.max(flow.median, 0)));

function cameraGraph() {
  const count = data.cameras.length;
  const radius = count <= 5 ? 32 : Math.min(26, 330 / count);
  const height = count === 2 ? 0.6 * GRAPH.height : GRAPH.height;
  const corners = data.cameras.map((_, place) => {
    const angle = Math.PI * (count === 2 ? 1 + place : (2 * place) / count - 0.5);
    return [Math.cos(angle), Math.sin(angle)];
  });
  const spread = (values, size) => {
    const [low, high] = [least(values), most(values)];
    return values.map((value) =>
      high - low < 1e-6 ? size / 2 : GRAPH.margin + ((value - low) / (high - low)) * (size - 2 * GRAPH.margin),
    );
  };
  const [xs, ys] = [GRAPH.width, height].map((size, axis) =>
    spread(
      corners.map((corner) => corner[axis]),
      size,
    ),
  );
  const places = new Map(data.cameras.map(({ name }, place) => [name, [xs[place], ys[place]]]));
  const busiest = most(data.flows.map((flow) => flow.transits));
  const arrows = data.flows.map((flow) =>
    arrow(flow, places.get(flow.from), places.get(flow.to), radius, flow.transits / busiest),
  );
  const node = ({ name, people: seen }) => {
    const [x, y] = places.get(name);
    return svg(
      "g.node",
      {
        transform: `translate(${x} ${y})`,
        onclick: () => setFilter({ camera: fields.camera.value === name ? "" : name }),
      },
      tooltip(() => `${name} · ${counted(seen, "person", "people")}`),
      svg("circle", { r: radius }),
      radius > 14 &&
        svg(
          "text",
          { "font-size": (name.length > 6 ? 0.31 : 0.4) * radius },
          name.length > 9 ? `${name.slice(0, 4)}…${name.slice(-4)}` : name,
        ),
    );
  };
  const frame = { viewBox: `0 0 ${GRAPH.width} ${height}`, role: "img", "aria-label": "Camera graph" };
  const labels = count <= MOST_LABELLED_CAMERAS && arrows.map(({ label }) => label);
  return svg(
    "svg.graph",
    frame,
    arrows.map(({ line }) => line),
    labels,
    data.cameras.map(node),
  );
}

/** Each direction bends to its own side, so that the two never hide one another. */
function arrow(flow, origin, target, radius, weight) {
  const towards = ([x, y], [toX, toY], length, aside = 0) => {
    const [dx, dy] = [toX - x, toY - y].map((part) => part / Math.hypot(toX - x, toY - y));
    return [x + dx * length + dy * aside, y + dy * length - dx * aside];
  };
  const length = Math.hypot(target[0] - origin[0], target[1] - origin[1]);
  const [bend, [x, y]] = [0.16, 0.1].map((aside) => towards(origin, target, length / 2, aside * length));
  const [thickness, head] = [1.2 + 4.5 * weight, 7 + 7 * weight];
  const [start, tip] = [origin, target].map((centre) => towards(centre, bend, radius + 3));
  const [left, neck, right] = [-0.5, 0, 0.5].map((side) => towards(tip, bend, head, side * head));
  const line = svg(
    "g.flow",
    tooltip(() => `${flow.from} → ${flow.to} · ${counted(flow.transits, "transit")} · ${describeTransit(flow)}`),
    svg("path", { d: `M${start}Q${bend} ${neck}`, "stroke-width": thickness }),
    svg("polygon", { points: `${tip} ${left} ${right}` }),
  );
  const text = `${number(flow.transits)} · ${describeTransit(flow)}`;
  const plate = svg("rect", { x: -3.4 * text.length - 4, y: -10, width: 6.8 * text.length + 8, height: 20, rx: 10 });
  return { line, label: svg("g.flow-label", { transform: `translate(${x} ${y})` }, plate, svg("text", text)) };
}

function flowTable() {
  const longest = Math.max(most(data.flows.map((flow) => flow.longest)), 1);
  const share = (seconds) => Math.max(seconds, 0) / longest;
  const row = (flow) => [
    `${flow.from} → ${flow.to}`,
    number(flow.transits),
    describeTransit(flow),
    flow.longest < -data.clockSlack
      ? ""
      : `${duration(Math.max(flow.shortest, 0))} – ${duration(Math.max(flow.longest, 0))}`,
    html(
      "div.range",
      html("div", {
        style: { left: percent(share(flow.shortest)), width: percent(share(flow.longest) - share(flow.shortest)) },
      }),
      html("span", { style: { left: percent(share(flow.median)) } }),
    ),
  ];
  return table(
    ["Route", "Transits", "Median", "Range", ""],
    [...data.flows].sort((a, b) => b.transits - a.transits).map(row),
  );
}
