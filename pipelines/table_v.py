"""The paper's Table V: handovers from the whole pipeline with the paper's preset, for each kind of appearance.

    python pipelines/table_v.py PEOPLE SCENE OUT [--splits 1 2 3] [--same-people]

The networks are trained on each split of the re-id data set PEOPLE and kept in OUT. SCENE holds <camera>.mp4 and gt/.
Counts are summed over the splits. With --same-people, the scene's id n is the data set's nth person, and each split
scores only the people whom it held out.
"""

import argparse
from collections import Counter
from pathlib import Path

from unseen_people import score_unseen

import widearea
from widearea.datasets.reid import load_reid_set
from widearea.evaluation.tables import Table

NETWORKS = {"video": {}, "image": {"cell": "none", "flow": False}}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("people", type=Path)
parser.add_argument("scene", type=Path)
parser.add_argument("out", type=Path)
parser.add_argument("--splits", type=int, nargs="+", default=[1, 2, 3])
parser.add_argument("--same-people", action="store_true")
arguments = parser.parse_args()

data_set = load_reid_set(arguments.people)
true_id = {person: n for n, person in enumerate(dict.fromkeys(track.person for track in data_set.tracks), 1)}


def trained(kind, split):
    weights = arguments.out / arguments.people.resolve().name / f"{kind}-{split}.safetensors"
    if not weights.exists():
        widearea.train(arguments.people, weights, split=split, **NETWORKS[kind])
    return weights


SYSTEMS = {
    "video re-id": lambda split: trained("video", split),
    "image re-id": lambda split: trained("image", split),
    "colour histogram": lambda split: "histogram",
    "default encoder": lambda split: None,
}
cameras, run_folder = sorted(arguments.scene.glob("*.mp4")), arguments.out / f"{arguments.scene.resolve().name}-run"
rows = []
for system, encoder in SYSTEMS.items():
    total = Counter()
    for split in arguments.splits:
        run = widearea.run(cameras, run_folder, preset="paper", encoder=encoder(split))  # detections are reused
        seen = {true_id[track.person] for track in data_set.split(split).train if arguments.same_people}
        total.update(score_unseen(run, arguments.scene, seen))
    rows.append(
        {"system": system}
        | {count: total[count] for count in ("matches", "mismatches", "attempts", "handovers")}
        | {"recall": 100 * total["matches"] / max(total["handovers"], 1)}
        | {"precision": 100 * total["matches"] / max(total["attempts"], 1)}
    )
print(Table("table_v", arguments.scene.resolve().name, rows).markdown())
