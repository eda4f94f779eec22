"""`anticip export`: the circuit as C99, with its monitors and sample cases."""

import argparse

from anticip.cli import arguments


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Write one C99 file with no dependencies, a self-test and the C2PO monitors. "
        "An earlier export in the folder is replaced, and no other file is."
    )
    arguments.add_model(parser)
    add = parser.add_argument
    add("folder")
    add("--name", help="begins the names of the files and of what they declare")
    arguments.add_moment(parser)
    add("--period", type=arguments.number_or_text, metavar="10ms", help="the monitors' step")
    add("--no-monitors", dest="monitors", action="store_false")
    add("--seed", type=int, default=0, metavar="N", help="chooses the sample cases")


def run(options: argparse.Namespace) -> int:
    from anticip.deployment.c_export import export_c

    keywords = ("name", "at", "single_fault", "monitors", "period", "seed")
    model = arguments.load(options.model)
    print(export_c(model, options.folder, **{key: getattr(options, key) for key in keywords}))
    return 0
