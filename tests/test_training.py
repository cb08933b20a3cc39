import numpy as np
import pytest
import torch

import widearea
from tests import reid_miniatures as miniature
from widearea.cli import main
from widearea.reid.recurrent.weights_file import load_weights
from widearea.synthetic.scene import Scene
from widearea.training import run_labels, trainer
from widearea.training.batches import Batches
from widearea.training.losses import siamese_loss
from widearea.training.recipe import resolve

QUICK = {"people_per_batch": 4, "clips_per_person": 2, "longest_clip": 2, "device": "cpu"}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return miniature.plain(tmp_path_factory.mktemp("people"), people=range(1, 17))


def test_the_siamese_loss_worked_on_paper():
    embeddings = torch.tensor([[0.0], [1.0], [2.5]])
    assert siamese_loss(embeddings[:2], torch.tensor([7, 7]), 2) == 0.5
    assert siamese_loss(embeddings[1:], torch.tensor([7, 8]), 2) == 0.125
    assert siamese_loss(embeddings, torch.tensor([7, 7, 8]), 2) == (0.5 + 0.125 / 2) / 2


def test_the_papers_epoch_alternates_pairs_of_16_consecutive_frames_across_cameras():
    architecture, recipe = resolve("paper", {"backbone": "histogram"})
    frames = np.arange(30)[:, None]
    batches = Batches([{"a": [frames], "b": [frames + 100]}] * 3, architecture, recipe)
    epoch = [batches[step] for step in range(batches.per_epoch)]
    assert [batch.labels[0] == batch.labels[1] for batch in epoch] == [True, False] * 3
    assert sorted(batch.labels[0][0] for batch in epoch[::2]) == [0, 1, 2]
    for batch in epoch:
        assert sorted(clip[0, 0] // 100 for clip in batch.clips) == [0, 1]
        assert all(np.diff(clip.ravel()).tolist() == [1] * 15 for clip in batch.clips)


def test_training_learns_and_its_people_stay_out_of_tests(data, tmp_path):
    trained = widearea.train(data, tmp_path / "net-2.safetensors", split=2, epochs=25, **QUICK)
    assert trained.people == 8 and 0 < trained.emax < 2 and trained.loss_plot.exists()
    assert trained.losses[-5:, 1].mean() < trained.losses[0, 1] - 0.1
    for choice in (trained.weights, tmp_path / "net-{split}.safetensors"):
        (result,) = widearea.eval_reid(data, choice).results
        assert result.splits == [2] and result.measures["rank-1"].mean >= 75
    with pytest.raises(widearea.InputError, match="trained on test people of split 1:"):
        widearea.eval_reid(miniature.plain(tmp_path / "copy", people=range(1, 17)), trained.weights, splits=[1, 2])
    strangers = miniature.plain(tmp_path / "strangers", people=range(21, 25))
    assert len(widearea.eval_reid(strangers, trained.weights).results[0].splits) == 10


def test_an_interrupted_training_resumes_to_the_same_weights(data, tmp_path, monkeypatch):
    def weights(name, **options):
        trained = widearea.train(data, tmp_path / f"{name}.safetensors", split=1, epochs=3, **QUICK, **options)
        return torch.nn.utils.parameters_to_vector(load_weights(trained.weights)[0].parameters())

    straight, steps, take_step = weights("straight"), [], trainer.Trainer._step
    assert not torch.equal(weights("reseeded", seed=1), straight)

    def interrupted_once(self, batch):
        steps.append(len(self.losses))
        if len(steps) == 4:
            raise KeyboardInterrupt
        take_step(self, batch)

    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(trainer.Trainer, "_step", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        weights("resumed")
    with pytest.raises(widearea.InputError, match=r"resumed\.checkpoint is from other data or settings"):
        weights("resumed", cell="gru")
    assert torch.equal(weights("resumed"), straight)
    assert steps == [0, 1, 2, 3, 3, 4, 5] and not list(tmp_path.glob("*.checkpoint"))


def test_the_command_trains_the_papers_recipe_on_several_sets_whose_names_clash(tmp_path, capsys):
    sets = [str(miniature.plain(tmp_path / name, people)) for name, people in (("a", [1, 2]), ("b", [3, 4, 5]))]
    out = tmp_path / "new/net.safetensors"
    command = ["train", *sets, "--out", str(out), "--preset", "paper", "--epochs", "1", "--cell", "lstm", "--no-flow"]
    assert main(command) == 0 and "5 people" in capsys.readouterr().out
    settings, written = load_weights(out)[1], out.read_bytes()
    assert (settings.architecture.cell, settings.architecture.flow) == ("lstm", False)
    assert settings.recipe["optimiser"] == "sgd"
    assert main(command) == 2 and "--overwrite" in capsys.readouterr().err and out.read_bytes() == written


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epoch": 1}, "did you mean 'epochs'"),
        ({"epochs": -1}, "epochs is -1"),
        ({"split": 11}, "choose from 1 to 10"),
        ({"backbone": "histogram", "cell": "gru"}, "use gru-r"),
        ({"backbone": "net.safetensors"}, "name an image encoder"),
        ({"learning_rate": 1e30, "epochs": 3}, "diverged"),
    ],
)
def test_bad_options_name_their_cure(data, tmp_path, options, message):
    with pytest.raises(widearea.InputError, match=message):
        widearea.train(data, tmp_path / "net.safetensors", **QUICK, **options)
    assert not list(tmp_path.iterdir())


def test_a_run_trains_an_encoder_that_the_pipeline_uses(tmp_path, monkeypatch):
    videos = Scene(size=(320, 180), seconds=14, people=6, fps=10, cameras=2).save(tmp_path / "scene")
    boxes = sorted((tmp_path / "scene/gt").iterdir())
    run = widearea.run(videos, tmp_path / "run", tracks=boxes, encoder="histogram")
    monkeypatch.setattr(run_labels, "MIN_CONFIDENCE", 1.1)
    with pytest.raises(widearea.InputError, match="has 0 people with a link"):
        widearea.train(run.folder, tmp_path / "site.safetensors")
    monkeypatch.setattr(run_labels, "MIN_CONFIDENCE", 0)
    clips = run_labels.confident_tracks(run.folder, 5)
    assert max(len(clip.read()) for clip in clips) == 5
    linked = run.appearances.filter(run.appearances["person"].is_duplicated())
    assert len({(clip.person, clip.camera) for clip in clips}) == linked.select("person", "camera").n_unique()

    for name, options in (("head", {"backbone": "histogram"}), ("cnn", QUICK)):
        trained = widearea.train(run, tmp_path / f"{name}.safetensors", epochs=2, **options)
        again = widearea.run(videos, tmp_path / name, tracks=boxes, encoder=trained.weights)
        assert trained.people == linked["person"].n_unique()
        assert again.manifest["models"]["encoder"]["emax"] == trained.emax
    videos[0].unlink()
    with pytest.raises(widearea.InputError, match=r"cam1\.mp4 is missing"):
        widearea.train(run.folder, tmp_path / "site.safetensors")
