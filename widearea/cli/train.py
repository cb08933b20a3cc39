"""The `train` command."""

import argparse
from pathlib import Path


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "train",
        help="train the recurrent re-id network on data sets or runs",
        description="Train an encoder for `run --encoder`. After an interruption, the same command resumes.",
        argument_default=argparse.SUPPRESS,
    )
    add = parser.add_argument
    layouts = "iLIDS-VID, PRID-2011, MARS, <camera>/<person>/<frame>.jpg, or a run folder"
    add("data", type=Path, nargs="+", metavar="DATA", help=layouts)
    add("--out", type=Path, default="encoder.safetensors", metavar="FILE", help="default: %(default)s")
    add("--overwrite", action="store_true", help="replace FILE if it exists")
    add("--split", type=int, metavar="N", help="hold out this split's test people, for eval-reid (default: use all)")
    add("--split-files", type=Path, metavar="FOLDER", help="where the official .mat splits are, if not in DATA")
    add("--device", choices=["auto", "cpu", "cuda"], help="default: auto")

    add = parser.add_argument_group("network").add_argument
    add("--cell", choices=["rnn", "none", "lstm", "gru", "lstm-r", "gru-r"], help="the recurrent layer (default: rnn)")
    add("--pooling", choices=["mean", "max"], help="over time (default: mean)")
    add("--no-flow", dest="flow", action="store_false", help="colour only, without optical flow")
    add("--backbone", metavar="ENCODER", help="build on this pretrained image encoder instead of the small CNN")
    add("--clip-length", type=int, metavar="FRAMES", help="frames that `run` embeds together (default: 8; paper 16)")

    add = parser.add_argument_group("recipe").add_argument
    add("--preset", choices=["batched", "paper"], help="paper is the published recipe, and slower (default: batched)")
    add("--epochs", type=int, metavar="N", help="passes over the people (default: 600; paper 500; on a backbone 100)")
    add("--learning-rate", type=float, metavar="RATE", help="default: 0.001; 0.00002 on a backbone")
    add("--seed", type=int, metavar="N", help="default: 0")
    parser.set_defaults(handler=_train)


def _train(arguments: argparse.Namespace) -> None:
    from widearea.training.job import train

    trained = train(**{key: value for key, value in vars(arguments).items() if key != "handler"})
    print(f"Trained on {trained.people} people at {trained.frames_per_second:,.0f} frames a second.")
    print(f"Weights: {trained.weights} (default Emax {trained.emax})\nLoss plot: {trained.loss_plot}")
