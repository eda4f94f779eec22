"""`anticip replay`: the monitors and the network on a log of any length, or on a live pipe."""

import argparse

from anticip.cli import arguments, outputs

_FORMATS = ["csv", "jsonl", "netcdf"]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Write each sample's verdicts and beliefs as soon as they are settled. "
        "The log is CSV, JSON Lines or a workbook."
    )
    arguments.add_model(parser)
    parser.add_argument("log", nargs="?", default="-", help="default: standard input")
    arguments.add_question(parser)
    parser.add_argument("--unit", metavar="COLUMN", help="tells the units of a fleet apart")
    parser.add_argument(
        "--ages", metavar="FILE", help="a row for each unit, a column for each part"
    )
    group, duration = arguments.add_log(parser), arguments.number_or_text
    group.add_argument("--resample", type=duration, metavar="1s", help="a fixed step")
    group.add_argument("--max-gap", type=duration, metavar="5s", help="how long a value then holds")
    arguments.add_output(parser, _FORMATS)


def run(options: argparse.Namespace) -> int:
    form = outputs.format_of(options, _FORMATS, "csv")
    if options.unit and options.run:
        options.error("give --run or --unit, not both")
    if not (column := options.unit or options.run) and options.ages:
        options.error("--ages needs the column that names the units: give --unit")

    from anticip.cli.answers import Answers, Heading, write
    from anticip.inference.wide import Settings
    from anticip.telemetry.flow import flow
    from anticip.telemetry.loop import Wiring
    from anticip.temporal.ages import read_ages

    model = arguments.load(options.model)
    nodes, evidence = (
        arguments.reported(model, options),
        arguments.findings(model, options.evidence),
    )
    wiring = Wiring(model, evidence, Settings(options.method, options.samples, options.seed), nodes)
    ages = read_ages(options.ages, model.snapshot(), column) if options.ages else None
    reading = arguments.log_options(options)
    reading["run"], label = column, "unit" if options.unit else "run"
    answers = (
        Answers({"time": each.stamps} | ({label: each.labels} if column else {}), *each[2:])
        for each in flow(wiring, arguments.source(options.log), reading, bool(options.unit), ages)
    )
    heading = Heading(model.name, "sample", [model.nodes[name] for name in nodes], model.monitors)
    return write(heading, answers, form, options, [options.model, options.log, options.ages])
