"""The commands and their flags. A request's options become flags, with the help from their rules."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from google.protobuf.message import Message

from counterplay_api import options, services
from counterplay_api.v1.games_pb2 import TableLayout
from counterplay_api.v1.portfolios_pb2 import EvaluateRequest, PortfolioOptions, RunStudyRequest
from counterplay_api.v1.solver_pb2 import MeasureRequest, SolveRequest
from counterplay_api.v1.training_pb2 import TrainRequest

_GAME = "a file, a generator such as 'random(n=15,seed=42)', or an OpenSpiel game such as leduc_poker"
_POLICY = (
    "uniform; a saved result; a .csv, .json or .npz of probabilities; or module:name, "
    "a counterplay.BatchedPolicy that this command imports"
)
_COMMANDS = {
    "solve": "Find an equilibrium.",
    "exploitability": "Measure how much a best response wins against a policy.",
    "portfolio": "Build a portfolio of k strategies, with its cost.",
    "evaluate": "Give the cost of a portfolio in a file.",
    "train": "Train a population with PSRO, and watch its exploitability fall.",
    "study": "Sweep games, sizes, methods and seeds, and write a table and a plot.",
    "jobs": "List jobs, or show, watch, cancel, resume or delete one.",
    "report": "Write one HTML page about some jobs.",
    "games": "List the generators and OpenSpiel games.",
    "serve": "Run the services, their workers and Redis on this host.",
    "worker": "Join running services as a worker on one queue.",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see {self.prog} --help\n")


def whole_number(text: str) -> int:
    """Also takes 4e7."""
    if not (text.isdigit() or float(text).is_integer()):
        raise ValueError(text)
    return int(text) if text.isdigit() else int(float(text))


def _add_options(parser: argparse.ArgumentParser, kind: type[Message], leave_out: Sequence[str] = ()) -> None:
    offered = {name: option for name, option in options.of(kind).items() if name not in leave_out}
    for name, option in offered.items():
        flags = [f"--{name.replace('_', '-')}", *([f"-{name}"] if len(name) == 1 else [])]
        text = option.rule.help + (f" (default: {option.rule.preset})" if option.rule.preset else "")
        if option.is_flag:
            parser.add_argument(*flags, action="store_true", default=None, help=option.rule.help)
        else:
            parse = whole_number if option.parse is int else option.parse
            parser.add_argument(*flags, type=parse, nargs="+" if option.many else None, help=text)
    parser.set_defaults(option_names=list(offered))


def _add_layout(parser: argparse.ArgumentParser) -> None:
    """Each flag has a negative too, as leaving it out lets the reader decide."""
    for name, option in options.of(TableLayout).items():
        action = argparse.BooleanOptionalAction if option.is_flag else "store"
        parser.add_argument(f"--{name}", action=action, help=option.rule.help)
    parser.set_defaults(option_names=[*parser.get_default("option_names"), *options.of(TableLayout)])


def _add_connection(parser: argparse.ArgumentParser, default: Any) -> None:
    parser.add_argument("--server", metavar="ADDRESS", default=default, help="use the services at host:port")
    parser.add_argument("--json", action="store_true", default=default, help="print the result as JSON")


def _add_files(parser: argparse.ArgumentParser, plot: str = "") -> None:
    parser.add_argument("--csv", metavar="FILE", help="write the result as a table")
    parser.add_argument("--save", metavar="FILE", help="write the result for counterplay.load")
    if plot:
        parser.add_argument("--plot", metavar="FILE", help=f"draw {plot}")


def _add_stores(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--redis", metavar="URL", help="the Redis to use (or $COUNTERPLAY_REDIS_URL)")
    parser.add_argument(
        "--artifacts", metavar="URL", help="a folder or fsspec URL (or $COUNTERPLAY_ARTIFACTS_URL)"
    )


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="counterplay", description="Solve, train and compress two-player zero-sum games.")
    _add_connection(parser, None)
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, calls: bool = True) -> argparse.ArgumentParser:
        sub = subparsers.add_parser(name, help=_COMMANDS[name], description=_COMMANDS[name])
        if calls:
            _add_connection(sub, argparse.SUPPRESS)
        return sub

    def on_game(name: str, kind: type[Message], plot: str = "") -> argparse.ArgumentParser:
        sub = command(name)
        sub.add_argument("game", help=_GAME)
        _add_options(sub, kind)
        _add_layout(sub)
        _add_files(sub, plot)
        return sub

    on_game("solve", SolveRequest)
    measure = command("exploitability")
    measure.add_argument("game", help=_GAME)
    measure.add_argument("policy", help=_POLICY)
    _add_options(measure, MeasureRequest, leave_out=("shared",))
    _add_layout(measure)
    on_game("portfolio", PortfolioOptions, "cost against k")
    on_game("evaluate", EvaluateRequest).add_argument(
        "strategies", help="a table with a strategy in each row, or a portfolio's CSV, JSON or saved file"
    )
    train = on_game("train", TrainRequest, "population exploitability")
    train.add_argument(
        "--portfolio", type=int, metavar="K", help="then compress the population to K strategies"
    )
    study = command("study")
    _add_options(study, RunStudyRequest)
    _add_files(study, "the means with their standard errors")
    for long_running in (train, study):
        long_running.add_argument(
            "--detach", action="store_true", help="with --server: print the job's id and leave"
        )

    jobs = command("jobs")
    jobs.add_argument(
        "action", nargs="?", default="list", choices=["list", "show", "watch", "cancel", "resume", "delete"]
    )
    jobs.add_argument("id", nargs="?")
    jobs.add_argument("--limit", type=whole_number, default=50, help="list: how many (default: 50)")
    jobs.add_argument("--members", type=whole_number, help="resume: extend a run to this many members")
    jobs.add_argument("--steps", type=whole_number, help="resume: extend a run to this many steps")
    jobs.add_argument("--judge", help="resume: have a finished run judged further: strong or exact")
    jobs.add_argument(
        "--judge-steps", type=whole_number, help="resume: give the judge this many steps in all"
    )
    _add_files(jobs, "the result")
    command("games")
    report = command("report")
    report.add_argument("jobs", nargs="+", metavar="JOB", help="a finished job's id, or a saved result")
    report.add_argument("--output", "-o", metavar="FILE", help="the page to write (default: report.html)")

    serve = command("serve", calls=False)
    serve.add_argument("--host", default="127.0.0.1", help="beyond loopback, a token and TLS are required")
    serve.add_argument("--port", type=int, default=50051)
    serve.add_argument("--metrics-port", type=int, help="serve Prometheus metrics here, on loopback")
    serve.add_argument("--workers", type=whole_number, default=1, help="workers for each queue (default: 1)")
    _add_stores(serve)
    worker = command("worker", calls=False)
    worker.add_argument("queue", choices=services.QUEUES)
    _add_stores(worker)
    return parser
