// A row per camera: a bar per visit, or the number of people in view where bars would be too many to tell apart.

const MOST_BARS = 400;
const CROWD_BINS = 160;

function timeline(filter) {
  const { from, to } = filter;
  if (!(to > from)) return nothing("“From” must lie before “To”.");
  const share = (seconds) => Math.min(Math.max((seconds - from) / (to - from), 0), 1);
  const placed = (start, end) => ({ left: percent(share(start)), width: percent(share(end) - share(start)) });
  const ticks = clock.ticks(from, to, innerWidth < 700 ? 4 : 10);
  const rows = filter.cameras.map((camera) => {
    const visits = filter.tracks.get(camera.name) ?? [];
    const lane = html(
      "div.lane",
      camera.stretches.map(([start, end]) => html("div.recorded", { style: placed(start, end) })),
      ticks.map(([at]) => html("div.rule", { style: { left: percent(share(at)) } })),
      visits.length > MOST_BARS ? crowd(visits, from, to) : bars(visits, placed),
    );
    zoomOnDrag(lane, from, to);
    const label = html(
      "div.label",
      html("strong", { title: camera.name }, camera.name),
      html("span.muted", counted(visits.length, "visit")),
    );
    return [label, lane];
  });
  const axis = html(
    "div.axis",
    ticks.map(([at, text]) => html("span", { style: { left: percent(share(at)) } }, text)),
  );
  return html("div.timeline", rows, html("span"), axis);
}

function bars(visits, placed) {
  const freeFrom = []; // by level
  const levels = visits.map((track) => {
    const free = freeFrom.findIndex((end) => end < track.start);
    const level = free < 0 ? freeFrom.length : free;
    freeFrom[level] = track.end;
    return level;
  });
  const pitch = Math.max(Math.min(16, Math.floor(180 / freeFrom.length)), 4);
  const bar = (track, index) =>
    html("a.visit-bar", personLink(track.person), trackTooltip(track), html("span", track.person), {
      style: { ...placed(track.start, track.end), top: `${pitch * levels[index]}px`, height: `${0.8 * pitch}px` },
      "aria-label": `Person ${track.person}`,
      draggable: "false",
      tabindex: -1,
    });
  return html("div.bars", { style: { height: `${pitch * freeFrom.length}px` } }, visits.map(bar));
}

function crowd(visits, from, to) {
  const [width, seen] = [(to - from) / CROWD_BINS, new Array(CROWD_BINS).fill(0)];
  for (const track of visits) {
    const [start, end] = [Math.max((track.start - from) / width, 0), Math.min((track.end - from) / width, CROWD_BINS)];
    for (let bin = Math.floor(start); bin < end; bin++) seen[bin] += Math.min(end, bin + 1) - Math.max(start, bin);
  }
  const peak = most(seen) || 1;
  const column = (mean, bin) =>
    html(
      "div",
      { style: { height: percent(mean / peak) } },
      tooltip(() => `${clock.write(from + bin * width)} · ${mean.toFixed(1)} people in view`),
    );
  return html("div.crowd", seen.map(column));
}

function zoomOnDrag(lane, from, to) {
  lane.addEventListener("pointerdown", (pressed) => {
    if (pressed.button !== 0 || pressed.pointerType === "touch") return;
    const { left, width } = lane.getBoundingClientRect();
    const shares = (event) =>
      [pressed, event].map(({ clientX }) => Math.min(Math.max((clientX - left) / width, 0), 1)).sort((a, b) => a - b);
    const [brush, dragging] = [lane.appendChild(html("div.brush")), new AbortController()];
    const stretch = (event) => {
      const [low, high] = shares(event);
      Object.assign(brush.style, { left: percent(low), width: percent(high - low) });
    };
    const release = (event) => {
      dragging.abort();
      brush.remove();
      if (Math.abs(event.clientX - pressed.clientX) < 6) return;
      const [start, end] = shares(event).map((share) => from + share * (to - from));
      setFilter({ from: clock.write(Math.floor(start)), to: clock.write(Math.ceil(end)) });
    };
    addEventListener("pointermove", stretch, { signal: dragging.signal });
    addEventListener("pointerup", release, { signal: dragging.signal });
  });
}
