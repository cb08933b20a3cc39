"""Every setting, with its default and meaning. Units are seconds and body heights, never frames."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from widearea.times import parse_moment, parse_seconds, parse_zone


def _one_or_more(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _auto(value: Any) -> Any:
    return None if _lower(value) == "auto" else value


Word = BeforeValidator(_lower)
Seconds = Annotated[float, BeforeValidator(parse_seconds), Field(ge=0)]
Moment = Annotated[float | datetime, BeforeValidator(parse_moment)]
Precision = Annotated[Literal["int8", "float"], Word]
Positive = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Point = tuple[float, float]
Polygon = Annotated[list[Point], Field(min_length=3)]
ModelName = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, Path) else value)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, serialize_by_alias=True
    )


class Camera(Section):
    source: Annotated[list[Path], BeforeValidator(_one_or_more)] = Field(
        [], description="A video, a folder of videos or images, a pattern, or a list of videos."
    )
    start: Moment | None = Field(
        None, description="When the first picture was taken: seconds on the shared clock, or a date and time."
    )
    fps: Annotated[float, Field(gt=0, le=1000)] | None = Field(
        None, description="Pictures a second, for images and bare streams. It replaces a video's own timestamps."
    )
    ignore: list[Polygon] = Field(
        [], description="Polygons of [x, y] pixels. People whose feet are inside one are ignored."
    )
    detections: Path | None = Field(None, description="A MOTChallenge file of detections, used instead of a detector.")
    tracks: Path | None = Field(None, description="A MOTChallenge file of finished tracks, which are only linked.")

    @model_validator(mode="after")
    def _has_one_input(self) -> Self:
        if not (self.source or self.detections or self.tracks):
            raise ValueError("give a source, detections or tracks")
        if self.detections and self.tracks:
            raise ValueError("give detections or tracks, not both")
        return self


class Clock(Section):
    name_pattern: str | None = Field(
        None, description="Reads each file's start from its name, such as ch*_%Y%m%d_%H%M%S. A * is any text."
    )
    container_times: bool = Field(
        False, description="Read each file's start from its header. Copying and exporting often rewrite it."
    )
    zone: Annotated[str, BeforeValidator(parse_zone)] | None = Field(
        None, description="The zone of times written without one, such as Europe/Dublin or +01:00."
    )


class Route(Section):
    origin: str = Field(alias="from", description="The camera that people leave.")
    to: str = Field(description="The camera that they reach.")
    seconds: tuple[Seconds, Seconds] | None = Field(
        None, description="The shortest and longest transit. Without it, any time up to tmax."
    )
    both_ways: bool = Field(True, description="Whether the route also leads back.")
    overlap: bool = Field(False, description="Whether both cameras can see one person at once.")
    typical: Seconds | None = Field(None, description="The median transit, where it is known.")
    exit: Point | None = Field(None, description="The [x, y] pixel where people leave the first camera.")
    entry: Point | None = Field(None, description="The [x, y] pixel where they enter the second.")
    handovers: Annotated[float, Field(ge=0)] = Field(5, description="How many transits `typical` is based on.")

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.seconds and self.seconds[0] > self.seconds[1]:
            raise ValueError("write seconds as [shortest, longest]")
        return self


class Detect(Section):
    model: ModelName = Field("yolo11n", description="An Ultralytics checkpoint by name or path, or `background`.")
    precision: Precision = Field("int8", description="The detector's arithmetic on a CPU.")
    min_score: Share = Field(0.15, description="Detections that score lower are dropped.")
    max_overlap: Share = Field(0.7, description="Of two boxes with a higher IoU, the weaker is dropped.")
    widening: Share = Field(0.06, description="YOLO's boxes cut off swinging limbs, so they are widened by this share.")
    min_rate: Positive = Field(4.5, description="Detections a second while people are in view and hardly move.")
    max_rate: Positive = Field(8.0, description="Detections a second at most.")
    step: Positive = Field(0.2, description="Body heights that the fastest person may move between detections.")
    min_person_pixels: Positive = Field(
        32, description="The detector gets more than 640 pixels a side if people would otherwise be shorter than this."
    )
    ample_person_pixels: Positive = Field(
        72, description="It gets fewer than 640 while everyone stays at least this tall."
    )
    survey_interval: Positive = Field(
        5.0, description="Seconds between looks at high resolution, for distant people and in a still scene."
    )


class Sort(Section):
    enabled: bool = Field(True, description="Without SORT, stage 1 links single detections, as in the paper.")
    start_score: Share = Field(0.4, description="A detection that scores lower can continue a tube, not start one.")
    gate: Positive = Field(18.5, description="The largest squared Mahalanobis distance of a match.")
    max_gap: Seconds = Field(0.6, description="Seconds that a tube survives without a detection.")
    min_margin: Annotated[float, Field(ge=0)] = Field(
        5.0, description="A tube is cut where another assignment costs less than this much more."
    )


class Reid(Section):
    encoder: ModelName = Field("retail-0277", description="An encoder by name or path, or `histogram`.")
    precision: Precision = Field("int8", description="A retail encoder's arithmetic on a CPU.")
    interval: Positive = Field(2.5, description="Seconds between the crops of a person who walks alone.")
    min_visible: Share = Field(0.7, description="The share of a box that must be unoccluded for a regular crop.")
    keep_crops: bool = Field(True, description="Whether the run folder stores pictures.")


class Link(Section):
    tmax: Seconds = Field(120.0, description="Stage 3's longest gap in seconds.")
    emax: Annotated[Annotated[float, Field(ge=0)] | None, BeforeValidator(_auto)] = Field(
        None, description="The largest distance between linked embeddings. By default the footage decides."
    )
    min_confidence: Share = Field(0.35, description="Stage 3 leaves links with a lower confidence unmade.")
    track_tmax: Seconds = Field(8.0, description="Stage 2's longest gap in seconds.")
    max_speed: Positive = Field(3.0, description="Stage 1's gate, in body heights a second.")
    min_seconds: Seconds = Field(0.5, description="A track needs this many seconds of confident detections.")
    min_quality: Share = Field(0.72, description="A track's better scores must reach this share of its camera's usual.")
    smoothing: Seconds = Field(0.3, description="Seconds over which boxes are smoothed; 0 keeps them as detected.")
    costs: Annotated[Literal["learned", "paper", "paper-sqrt"], Word] = Field(
        "learned", description="Likelihood ratios learned from the footage, or either reading of the paper's costs."
    )
    normalise: bool = Field(True, description="Subtract each camera's mean embedding.")
    learn_routes: bool = Field(True, description="Learn the camera graph, its zones and its transit times.")
    learn_pace: bool = Field(True, description="With the routes, learn how walking pace predicts transit time.")
    split_tubes: bool = Field(True, description="Split a tube where its appearance shows a switch.")


class Settings(Section):
    preset: Annotated[str, Word] = Field("balanced", description="The settings to start from.")
    device: Annotated[Literal["auto", "cpu", "cuda"], Word] = Field("auto", description="Where the models run.")
    workers: Annotated[int, Field(ge=1, le=256)] | None = Field(
        None, description="Chunks observed at once. By default one per core, up to 16."
    )
    start: Moment | None = Field(None, alias="from", description="Skip what precedes this time on the shared clock.")
    end: Moment | None = Field(None, alias="to", description="Skip what follows this time on the shared clock.")
    cameras: dict[str, Camera] = Field({}, description="The cameras, by name.")
    clock: Clock = Field(Clock(), description="Where start times come from, for cameras without a `start`.")
    routes: list[Route] | None = Field(
        None, description="The only camera pairs that people move between. By default all are possible."
    )
    detect: Detect = Field(Detect(), description="Finding people.")
    sort: Sort = Field(Sort(), description="Following them from picture to picture.")
    reid: Reid = Field(Reid(), description="Describing their appearance.")
    link: Link = Field(Link(), description="Joining tubes into tracks, and tracks into people.")
