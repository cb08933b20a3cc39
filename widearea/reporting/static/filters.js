// The filter bar: camera, time and person.

const filterForm = find("#filters");
const fields = filterForm.elements;

function readPeople(text) {
  const ranges = text
    .replace(/\s*-\s*/g, "-")
    .split(/[\s,;]+/)
    .filter(Boolean)
    .map((part) => part.match(/^(\d+)(?:-(\d+))?$/));
  if (ranges.includes(null)) return NaN;
  return (person) => ranges.some(([, low, high = low]) => person >= Number(low) && person <= Number(high));
}

/** What the fields select. One that cannot be read is marked and named, and selects everything. */
function readFilter() {
  const unreadable = [];
  const read = (field, parse, otherwise) => {
    const value = field.value.trim() ? parse(field.value.trim()) : otherwise;
    field.setAttribute("aria-invalid", Number.isNaN(value));
    if (Number.isNaN(value)) unreadable.push(field);
    return Number.isNaN(value) ? otherwise : value;
  };
  const from = read(fields.from, (text) => clock.read(text), clock.span[0]);
  const to = read(fields.to, (text) => clock.read(text), clock.span[1]);
  const wanted = read(fields.people, readPeople, () => true);
  const camera = fields.camera.value;
  const chosen = data.tracks.filter(
    (track) =>
      (!camera || track.camera === camera) &&
      from <= to &&
      track.end >= from &&
      track.start <= to &&
      wanted(track.person),
  );
  const found = new Set(chosen.map((track) => track.person));
  filterForm.querySelector("output").value = unreadable.length
    ? `Cannot read “${unreadable[0].value}”: write it like ${unreadable[0].placeholder}`
    : `${found.size < people.size ? `${number(found.size)} of ` : ""}${counted(people.size, "person", "people")}`;
  return {
    from,
    to,
    people: [...found].sort((a, b) => a - b),
    cameras: data.cameras.filter(({ name }) => !camera || name === camera),
    tracks: grouped(chosen, (track) => track.camera),
  };
}

function setFilter(values) {
  for (const name in values) fields[name].value = values[name];
  filterForm.dispatchEvent(new Event("input"));
}

function startFilters(changed) {
  fields.camera.append(...data.cameras.map(({ name }) => html("option", { value: name }, name)));
  [fields.from.placeholder, fields.to.placeholder] = clock.span.map((seconds) => clock.write(seconds));
  filterForm.classList.toggle("with-dates", clock.dated && !clock.oneDay);
  filterForm.addEventListener("input", changed);
  filterForm.addEventListener("submit", (event) => event.preventDefault());
  filterForm.addEventListener("reset", () => setFilter({ camera: "", from: "", to: "", people: "" }));
}
