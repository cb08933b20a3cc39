// The overview: totals, the timeline, the camera graph, and paths on each camera's still.

const MOST_PATHS = 150;

function overview() {
  const filter = readFilter();
  const network = data.flows.length
    ? html("div.network", cameraGraph(), flowTable())
    : nothing("Nobody was followed from one camera to another.");
  return [
    totals(),
    panel(
      "Timeline",
      "Drag to zoom in; click a visit to open the person. Hatching marks time without footage.",
      timeline(filter),
    ),
    panel(
      "Paths",
      "Where people walked. Each path ends in a dot.",
      html(
        "div.stills",
        filter.cameras.map((camera) => still(camera, filter)),
      ),
    ),
    data.cameras.length > 1 &&
      panel("Flows between cameras", "Transits and their median time, over the whole run.", network),
    panel("Footage", `Clock: ${data.clock.source}.`, footageTable()),
  ];
}

function totals() {
  const { people: count, tracks: visits, handovers, returns, overlaps } = data.totals;
  const [seconds, read, lost, damaged] = ["seconds", "frames_read", "frames_lost", "frames_damaged"].map((key) =>
    sum(data.cameras.map((camera) => camera[key])),
  );
  const lostSeconds = sum(data.cameras.map((camera) => camera.frames_lost / camera.fps));
  const loss = `${number(lost)} of ${counted(read + lost, "frame")}${damaged ? `; ${number(damaged)} damaged` : ""}`;
  const otherLinks = [returns > 0 && counted(returns, "return"), overlaps > 0 && counted(overlaps, "overlap")].filter(
    Boolean,
  );
  return html(
    "div.figures",
    figure("People", number(count), `in ${counted(visits, "visit")}`),
    figure("Handovers", number(handovers), otherLinks.length ? `plus ${otherLinks.join(", ")}` : "between cameras"),
    figure("To review", number(doubtfulPairs.length), html("a", { href: "#review" }, "doubtful links, near misses")),
    figure("Footage read", elapsed(Math.round(seconds)), `from ${counted(data.cameras.length, "camera")}`),
    figure("Footage lost", lost ? duration(lostSeconds) : "None", loss, lost || damaged ? "bad" : "plain"),
  );
}

function still(camera, filter) {
  const [[width, height], visits] = [camera.size, filter.tracks.get(camera.name) ?? []];
  const stride = Math.ceil(visits.length / MOST_PATHS);
  const drawn = visits.filter((_, index) => index % stride === 0);
  const path = (track) => {
    const points = track.x.map((x, index) => [x, Math.min(track.y[index], 0.995 * height)]);
    return svg(
      "a.path",
      { ...personLink(track.person), tabindex: -1 },
      trackTooltip(track),
      svg("polyline", { points: points.join(" ") }),
      svg("circle", { cx: points.at(-1)[0], cy: points.at(-1)[1], r: Math.max(width, height) / 130 }),
    );
  };
  const picture = svg(
    drawn.length > 40 ? "svg.busy" : "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": `Paths in ${camera.name}`,
      style: { "--aspect": width / height },
    },
    camera.still && svg("image", { href: jpeg(camera.still), width, height, preserveAspectRatio: "none" }),
    drawn.map(path),
  );
  const count = `${stride > 1 ? `${number(drawn.length)} of ` : ""}${counted(visits.length, "path")}`;
  return html("figure", picture, html("figcaption", html("strong", camera.name), html("span.muted", count)));
}

function footageTable() {
  const warned = (count) => (count ? html("span.badge.bad", number(count)) : "0");
  const row = (camera) => [
    camera.name,
    camera.stretches.length ? clock.range(camera.stretches[0][0], camera.stretches.at(-1)[1]) : "no footage",
    `${camera.size.join("×")}, ${Number(camera.fps.toFixed(2))} fps`,
    number(camera.people),
    number(camera.frames_read),
    warned(camera.frames_lost),
    warned(camera.frames_damaged),
  ];
  return table(["Camera", "Covers", "Picture", "People", "Frames read", "Lost", "Damaged"], data.cameras.map(row));
}
