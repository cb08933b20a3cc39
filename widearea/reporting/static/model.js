// The run's data, joined up, and the small pieces that every view shows of it.

const data = JSON.parse(find("#data").textContent);
find("#data").remove();

const tracks = new Map(data.tracks.map((track) => [track.track, track]));
const people = grouped(data.tracks, (track) => track.person); // each one's tracks, in order of start
const trueIds = new Map(data.scores?.trueIds);
const links = data.links.map((link) => ({
  ...link,
  first: tracks.get(link.from_track),
  second: tracks.get(link.to_track),
}));
const recorded = data.cameras.flatMap((camera) => camera.stretches.flat());
const clock = new Clock(data.clock, recorded.length ? [least(recorded), most(recorded)] : [0, 1]);

const colour = (person) => `rgb(${data.palette[person % data.palette.length]})`;
const personLink = (person) => ({ href: `#people/${person}`, style: { "--person": colour(person) } });
const personName = (person) => html("span.name", { style: { "--person": colour(person) } }, `Person ${person}`);
const whereAndWhen = (track) => `${track.camera} · ${clock.range(track.start, track.end)}`;

function picture(track, place = 0) {
  if (!track.pictures.length) return html("span.picture.absent", "no picture");
  return html("img.picture", { src: jpeg(track.pictures[place]), alt: `Track ${track.track}`, draggable: "false" });
}

const pictures = (track) =>
  html(
    "div.pictures",
    track.pictures.length ? track.pictures.map((_, place) => picture(track, place)) : picture(track),
  );

const trackTooltip = (track) =>
  tooltip(() =>
    html("div.brief", picture(track), html("div", personName(track.person), html("p", whereAndWhen(track)))),
  );

function describeGap(first, second) {
  const gap = Math.max(first.start, second.start) - Math.min(first.end, second.end);
  if (first.camera === second.camera) return `Return after ${duration(gap)}`;
  return gap < -data.clockSlack ? "In both views at once" : `Handover in ${duration(Math.max(gap, 0))}`;
}

function confidence(link) {
  if (link.round === 0) return html("span.badge.good", "confirmed");
  const tone = link.linked && link.confidence >= data.confident ? "good" : "doubt";
  return html(`span.badge.${tone}`, `confidence ${Math.min(link.confidence, 0.99).toFixed(2)}`);
}

/** Whether the ground truth says that two tracks show one person; undefined where it does not cover both. */
function trulySame({ first, second }) {
  if (!trueIds.has(first.track) || !trueIds.has(second.track)) return undefined;
  return trueIds.get(first.track) !== null && trueIds.get(first.track) === trueIds.get(second.track);
}

function truthBadge(pair) {
  const same = trulySame(pair);
  if (same === undefined) return null;
  return html(`span.badge.${same === Boolean(pair.linked) ? "plain" : "bad"}`, `truth: ${same ? "same" : "different"}`);
}
