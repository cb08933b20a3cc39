"""The models that are known by name, and where their makers publish them."""

from dataclasses import dataclass
from pathlib import PurePath

from widearea.weights.download import GitHubRelease, HuggingFace, Pinned, Source


@dataclass(frozen=True)
class NamedModel:
    name: str
    role: str  # "detector" or "encoder"
    licence: str
    files: dict[str, Source]  # by name on disk; the first is the one that is loaded

    @property
    def file_names(self) -> list[str]:
        """What the loaded file may be called in a user's folder: our name for it, or its maker's."""
        file, source = next(iter(self.files.items()))
        return list(dict.fromkeys([file, source.url.rpartition("/")[2], self.name + PurePath(file).suffix]))


def _yolo(name: str) -> NamedModel:
    file = f"{name}.pt"
    # GitHub rations the calls that give a checksum, so the default family comes from Ultralytics' other outlet.
    source: Source = (
        HuggingFace("Ultralytics/YOLO11", file)
        if name.startswith("yolo11")
        else GitHubRelease("ultralytics/assets", "v8.4.0", file)
    )
    return NamedModel(name, "detector", "AGPL-3.0", {file: source})


def _retail(number: str, xml_sha256: str, bin_sha256: str) -> NamedModel:
    stem = f"person-reidentification-retail-{number}"
    folder = f"https://storage.openvinotoolkit.org/repositories/open_model_zoo/2023.0/models_bin/1/{stem}/FP16"
    checksums = {f"{stem}.xml": xml_sha256, f"{stem}.bin": bin_sha256}
    files: dict[str, Source] = {file: Pinned(f"{folder}/{file}", checksum) for file, checksum in checksums.items()}
    return NamedModel(f"retail-{number}", "encoder", "Apache-2.0", files)


def _osnet(name: str) -> NamedModel:
    recipe = "combineall_256x128_amsgrad_ep150_stp60_lr0.0015_b64_fb10_softmax_labelsmooth_flip_jitter"
    source = HuggingFace("kaiyangzhou/osnet", f"{name}_msmt17_{recipe}.pth")
    return NamedModel(name, "encoder", "MIT; trained on MSMT17", {f"{name}_msmt17.pth": source})


_YOLO_SIZES = {
    "yolo11{}": "nsmlx",
    "yolo26{}": "nsmlx",
    "yolo12{}": "nsmlx",
    "yolov10{}": "nsmblx",
    "yolov9{}": "tsmce",
    "yolov8{}": "nsmlx",
    "yolov5{}u": "nsmlx",
    "yolov5{}6u": "nsmlx",
    "yolov3{}u": ["", "-spp", "-tiny"],
}

_MODELS = [
    *(_yolo(family.format(size)) for family, sizes in _YOLO_SIZES.items() for size in sizes),
    _retail(
        "0277",
        "82039b1bb986231c50345550e59def94e63579998e9cddbd1a312f293eb87729",
        "6bb69e09d07733cc3896b29081d2627f92db7b9aacd50f1a8c3df491cb10f1b7",
    ),
    _retail(
        "0286",
        "cc547e622d8aeabf97938213f68171bf59ac7d01c910ceadfea984aa96e5d1b5",
        "d06beb9e2b2661d42b233f64ef623f3518fc46dc11f6b7dd53cda8962d9d1bd9",
    ),
    _retail(
        "0287",
        "95125bc630208d9a27370b11bd04d220f93f64b60fe4be5bc576e9aebb69603d",
        "8811b3db2f6ebacbf2c05510593783316026ff779d9b048b6ca2581f17baf86c",
    ),
    _retail(
        "0288",
        "0d5021c772e603dce69d9ef2e326ecf0a43234cc8b4c5bb5e8aa566f090bdb51",
        "08e24c2f1dd976ff8e1f667b93db2950ac8db8da09e163e1ca6463b82d1dbc42",
    ),
    *(_osnet(f"osnet_x{width}") for width in ["0_25", "0_5", "0_75", "1_0"]),
]
NAMED_MODELS = {model.name: model for model in _MODELS}


def named_model(word: str) -> NamedModel | None:
    """The model that a word names: by its short name or its file's name, with or without the suffix, in any case."""
    for model in NAMED_MODELS.values():
        if any(word.lower() in (file, PurePath(file).stem) for file in model.file_names):
            return model
    return None
