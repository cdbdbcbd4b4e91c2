"""Figures. Matplotlib is loaded only when one is drawn."""

import itertools
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from counterplay.presentation.output import PathLike, printable, writing
from counterplay_api.errors import InvalidInput

if TYPE_CHECKING:
    from counterplay.results.population import Population
    from counterplay.results.portfolio import Portfolio
    from counterplay.results.study import Study

_FORMATS = ("png", "svg", "pdf", "jpg")


def _literal(text: str) -> str:
    """Dollar signs would otherwise start Matplotlib's mathematics."""
    return printable(text).replace("$", r"\$")


def _panels(count: int = 1) -> tuple[Any, list[Any]]:
    from matplotlib.figure import Figure

    columns = min(count, 2)
    rows = -(-count // columns)
    figure = Figure(figsize=(6 * columns, 3.8 * rows), dpi=110, layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def _label(axes: Any, title: str, x: str, y: str) -> None:
    axes.set(title=_literal(title), xlabel=x, ylabel=y)
    axes.grid(alpha=0.3)
    if x in ("k", "n", "members"):
        axes.xaxis.get_major_locator().set_params(integer=True)


def training_curves(runs: Mapping[str, "Population"], x: str) -> Any:
    figure, (axes,) = _panels()
    for name, run in runs.items():
        estimate = " (estimate)" if run.exploitability.kind != "exact" else ""
        values = [point.exploitability for point in run.curve]
        axes.plot(
            [getattr(point, x) for point in run.curve], values, marker=".", label=_literal(name) + estimate
        )
    if min(point.exploitability for run in runs.values() for point in run.curve) > 1e-6:
        axes.set_yscale("log")
    _label(axes, ", ".join(sorted({run.game.name for run in runs.values()})), x, "population exploitability")
    axes.legend()
    return figure


def payoff_table(run: "Population") -> Any:
    figure, (axes,) = _panels()
    figure.colorbar(
        axes.imshow(run.payoffs, cmap="RdBu", interpolation="nearest"), label="payoff to player 1"
    )
    sampled = f" (sampled, standard error up to {run.table_stderr:.2g})" if run.table_episodes else ""
    axes.set(title=f"Payoff table{sampled}", xlabel="player 2's member", ylabel="player 1's member")
    return figure


def mixture_weights(run: "Population") -> Any:
    figure, (axes,) = _panels()
    for seat, weights in enumerate(run.exploitability.mixtures):
        axes.bar(
            [m + 0.4 * seat - 0.2 for m in range(len(weights))], weights, 0.4, label=f"player {seat + 1}"
        )
    _label(axes, "Least exploitable mixture", "members", "weight")
    axes.legend()
    return figure


def cost_curve(portfolio: "Portfolio") -> Any:
    figure, (axes,) = _panels()
    sizes = [point.k for point in portfolio.curve]
    axes.plot(sizes, [point.cost for point in portfolio.curve], marker="o", label=portfolio.method)
    if any(bounds := [point.lower_bound for point in portfolio.curve]):
        axes.plot(sizes, bounds, "--", label="lower bound")
    _label(axes, portfolio.game.name, "k", f"{portfolio.utility} cost ({portfolio.kind})")
    axes.legend()
    return figure


def study_panels(study: "Study") -> Any:
    panels = [
        (name, list(means)) for name, means in itertools.groupby(study.means(), lambda mean: mean.panel)
    ]
    figure, all_axes = _panels(len(panels))
    for axes, (name, means) in zip(all_axes, panels, strict=True):
        for method in dict.fromkeys(mean.method for mean in means):
            x, y, error = zip(*((m.x, m.mean, m.stderr) for m in means if m.method == method), strict=True)
            axes.errorbar(x, y, error, marker=".", capsize=2, label=_literal(method))
        _label(axes, name, study.x_label, f"mean {study.value_label} ± standard error")
    figure.legend(
        *all_axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, fontsize="small"
    )
    return figure


def image_format(path: PathLike) -> str:
    suffix = os.path.splitext(path)[1][1:].lower() or "png"
    if suffix not in _FORMATS:
        raise InvalidInput(f"cannot draw a .{suffix} file; use one of: {', '.join(_FORMATS)}")
    return suffix


def save(figure: Any, path: PathLike) -> None:
    kind = image_format(path)
    with writing(path, "wb") as file:
        figure.savefig(file, format=kind)
