"""Each training step's clips. A batch depends only on the seed and the step, so that training resumes exactly."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from widearea.reid.recurrent.architecture import Architecture
from widearea.training.augmentation import joined_at_the_waist, random_view, reframed
from widearea.training.recipe import Recipe

SHARE_JOINED = 0.6
SHARE_RECOLOURED = 0.8
WAIST_ROWS = (26, 38)

# One person's tracks, by camera. A track has a shrunk crop, or the backbone's embedding, for each frame.
Views = dict[str, list[np.ndarray]]


@dataclass
class Batch:
    clips: list[np.ndarray] = field(default_factory=list)
    # Whose upper and lower body each clip shows. Within a batch, the upper body alone says which clips match.
    labels: list[tuple[int, int]] = field(default_factory=list)


class Batches:
    def __init__(self, people: Sequence[Views], architecture: Architecture, recipe: Recipe) -> None:
        self.people, self._architecture, self._recipe = people, architecture, recipe
        in_pairs = recipe.batching == "pairs"
        self.per_epoch = 2 * len(people) if in_pairs else -(-len(people) // recipe.people_per_batch)

    def __len__(self) -> int:
        return self._recipe.epochs * self.per_epoch

    def __getitem__(self, step: int) -> Batch:
        epoch, position = divmod(step, self.per_epoch)
        order = np.random.default_rng([self._recipe.seed, 0, epoch]).permutation(len(self.people))
        random = np.random.default_rng([self._recipe.seed, 1, step])
        if self._recipe.batching == "pairs":
            return self._pair(order[position // 2], position % 2 == 0, random)
        size = min(self._recipe.people_per_batch, len(order))
        batch = Batch()
        for person in order.take(range(position * size, (position + 1) * size), mode="wrap"):
            self._add_person(batch, person, random)
        return batch

    def _pair(self, person: int, positive: bool, random: np.random.Generator) -> Batch:
        """Two clips from different cameras, where there is a choice."""
        other = person if positive else (person + int(random.integers(1, len(self.people)))) % len(self.people)
        first_camera = random.choice(list(self.people[person]))
        second_camera = random.choice([name for name in self.people[other] if name != first_camera] or [first_camera])
        sides = (person, first_camera), (other, second_camera)
        clips = [self._input(self._clip(who, camera, self._length(random), random), random) for who, camera in sides]
        return Batch(clips, [(who, who) for who, _ in sides])

    def _add_person(self, batch: Batch, person: int, random: np.random.Generator) -> None:
        """Several views of a person or, so that a few people go a long way, of one invented from them."""
        invent = self._recipe.invent_people
        legs = int(random.integers(len(self.people))) if invent and random.random() < SHARE_JOINED else person
        channels = random.permutation(3) if random.random() < SHARE_RECOLOURED else np.arange(3)
        waist = int(random.integers(*WAIST_ROWS))
        for camera in np.resize(random.permutation(list(self.people[person])), self._recipe.clips_per_person):
            clip = self._clip(person, camera, self._length(random), random)
            if legs != person:
                clip = joined_at_the_waist(clip, self._clip(legs, camera, len(clip), random), waist)
            if invent:
                clip = reframed(clip.take(channels, axis=-1), random)
            batch.clips.append(self._input(clip, random))
            batch.labels.append((person, legs))

    def _length(self, random: np.random.Generator) -> int:
        return int(random.integers(self._recipe.shortest_clip, self._recipe.longest_clip + 1))

    def _clip(self, person: int, camera: str, length: int, random: np.random.Generator) -> np.ndarray:
        """Consecutive frames from that camera, or from another if it never saw the person."""
        views = self.people[person]
        tracks = views.get(camera) or views[random.choice(list(views))]
        track = tracks[random.integers(len(tracks))]
        first = random.integers(max(len(track) - length, 0) + 1)
        return track[first : first + length]

    def _input(self, clip: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return clip if self._architecture.backbone else random_view(clip, self._architecture.flow, random)
