// A reviewer's answers. The browser keeps them until the run has them too; they leave it as a corrections file.

const STORAGE_KEY = `widearea-${data.key}`;
const anchor = ({ camera, frame, box }) => ({ camera, frame, box });
const pairKey = ({ first, second }) => [first.track, second.track].sort((a, b) => a - b).join("-");
const inForce = byPair(data.corrections);
const answers = new Map();

function correctionsFile() {
  const corrections = [...answers.values()].map(({ same, first, second }) => ({
    same,
    first: anchor(first),
    second: anchor(second),
  }));
  return `{"corrections": [\n${corrections.map((one) => JSON.stringify(one)).join(",\n")}\n]}\n`;
}

/** `same` is true or false, or undefined to take the answer back. */
function answer(pair, same) {
  if (same === undefined) answers.delete(pairKey(pair));
  else answers.set(pairKey(pair), { same, first: pair.first, second: pair.second });
  storeAnswers();
}

/** Corrections as { same, first, second } with tracks for ends, less those whose boxes name no track on this page. */
function byPair(corrections) {
  const byAnchor = new Map(
    corrections.length ? data.tracks.map((track) => [JSON.stringify(anchor(track)), track]) : [],
  );
  const placed = corrections.map(({ same, ...ends }) => {
    const [first, second] = [ends.first, ends.second].map((end) => byAnchor.get(JSON.stringify(anchor(end))));
    return { same, first, second };
  });
  return new Map(placed.filter(({ first, second }) => first && second).map((pair) => [pairKey(pair), pair]));
}

function restoreAnswers() {
  const stored = withStorage((storage) => JSON.parse(storage.getItem(STORAGE_KEY)));
  for (const [key, pair] of byPair(stored?.corrections ?? []))
    if (inForce.get(key)?.same !== pair.same) answers.set(key, pair);
  if (stored) storeAnswers();
}

const storeAnswers = () => withStorage((storage) => storage.setItem(STORAGE_KEY, correctionsFile()));

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // browsers may deny storage to a page opened from disk
  }
}

function saveCorrections() {
  if (!answers.size) return;
  const href = URL.createObjectURL(new Blob([correctionsFile()], { type: "application/json" }));
  html("a", { href, download: `${data.name}-corrections.json` }).click();
}

const saveButton = () =>
  html(
    "button.primary",
    { onclick: saveCorrections, disabled: answers.size ? null : "" },
    `Save ${counted(answers.size, "correction")}`,
  );

/** A button that gives one answer for a pair, or takes it back when pressed again. */
function answerButton(pair, same, label, changed) {
  const given = answers.get(pairKey(pair))?.same === same;
  const onclick = () => {
    answer(pair, given ? undefined : same);
    changed(!given);
  };
  return html(same ? "button.same" : "button.different", { onclick, "aria-pressed": given }, label);
}
