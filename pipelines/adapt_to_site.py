"""Does training on a run's own confident links help with the people who come later?

    python pipelines/adapt_to_site.py SCENE OUT --until SECONDS [--encoders retail-0277 osnet_x0_25]

SCENE holds <camera>.mp4 and gt/. Each encoder runs on the footage up to --until, a head is trained on that run, and
both are scored on the rest, without the people who had been seen before. Training never sees the ground truth.
"""

import argparse
from pathlib import Path

from unseen_people import people_in, score_unseen

import widearea
from widearea.evaluation.tables import Table

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("scene", type=Path)
parser.add_argument("out", type=Path)
parser.add_argument("--until", type=float, required=True)
parser.add_argument("--encoders", nargs="+", default=["retail-0277", "osnet_x0_25"])
arguments = parser.parse_args()

cameras = sorted(arguments.scene.glob("*.mp4"))
rows = []
for encoder in arguments.encoders:
    earlier = widearea.run(cameras, arguments.out / "earlier", encoder=encoder, end=arguments.until)
    weights = arguments.out / f"{Path(encoder).stem}-adapted.safetensors"
    adapted = widearea.train(earlier.folder, weights, backbone=encoder, overwrite=True)
    seen = people_in(earlier, arguments.scene)
    for choice, people in ((encoder, 0), (adapted.weights, adapted.people)):
        later = widearea.run(cameras, arguments.out / "later", encoder=choice, start=arguments.until)
        rows.append({"encoder": Path(choice).stem, "trained on": people} | score_unseen(later, arguments.scene, seen))
print(Table("adaptation", "Handovers of people who came later", rows).markdown())
