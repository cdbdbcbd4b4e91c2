"""Figures, drawn from plain numbers. Matplotlib is loaded only when one is drawn."""

import math
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from counterplay.presentation import bounds
from counterplay.presentation.output import PathLike, printable, writing
from counterplay.sources import Floats
from counterplay_api.errors import InvalidInput

_FORMATS = ("png", "svg", "pdf", "jpg")
_PANEL_INCHES = 6, 3.8
_MAX_COLUMNS = 2
_COUNTS = ("k", "n", "members")  # axes that are ticked at whole numbers
_BAR_WIDTH = 0.4


class Curve(NamedTuple):
    name: str
    x: Sequence[float]
    y: Sequence[float]
    kind: str = "exact"
    errors: Sequence[float] | None = None
    dashed: bool = False


class Panel(NamedTuple):
    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    log_scale: bool = False


def _literal(text: str) -> str:
    """Dollar signs would otherwise start Matplotlib's mathematics."""
    return printable(text).replace("$", r"\$")


def _blank_figure(panels: int = 1) -> tuple[Any, list[Any]]:
    from matplotlib.figure import Figure

    columns = min(panels, _MAX_COLUMNS)
    rows = math.ceil(panels / columns)
    width, height = _PANEL_INCHES
    figure = Figure(figsize=(width * columns, height * rows), dpi=110, layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(panels)]


def _label(axes: Any, title: str, x: str, y: str) -> None:
    axes.set(title=_literal(title), xlabel=x, ylabel=y)
    axes.grid(alpha=0.3)
    if x in _COUNTS:
        axes.xaxis.get_major_locator().set_params(integer=True)


def _draw(axes: Any, curve: Curve, colour: str) -> dict[str, Any]:
    """Returns the entries for a legend."""
    style = {"color": colour, "linestyle": "--" if curve.dashed else "-", "capsize": 2}
    line = axes.errorbar(curve.x, curve.y, curve.errors, marker="." if not curve.dashed else "", **style)
    entries = {_literal(bounds.qualified(curve.name, curve.kind)): line}
    unexploited = [x for x, y in zip(curve.x, curve.y, strict=True) if y <= 0]
    if curve.kind == "estimate" and unexploited:
        (entries[bounds.NO_EXPLOIT],) = axes.plot(unexploited, [0] * len(unexploited), "x", color="black")
    return entries


def line_chart(panels: Sequence[Panel]) -> Any:
    """Curves of one name have one colour in all the panels, which share a legend."""
    figure, all_axes = _blank_figure(len(panels))
    names = list(dict.fromkeys(curve.name for panel in panels for curve in panel.curves))
    legend: dict[str, Any] = {}
    for axes, panel in zip(all_axes, panels, strict=True):
        for curve in panel.curves:
            legend |= _draw(axes, curve, colour=f"C{names.index(curve.name)}")
        if panel.log_scale:
            axes.set_yscale("log")
        _label(axes, panel.title, panel.x_label, panel.y_label)
    columns = 2 * min(len(panels), _MAX_COLUMNS)
    figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=columns, fontsize="small")
    return figure


def payoff_table(payoffs: Floats, stderr: float) -> Any:
    """`stderr` is the most that an entry can have, and 0 in an exact table."""
    figure, (axes,) = _blank_figure()
    figure.colorbar(axes.imshow(payoffs, cmap="RdBu", interpolation="nearest"), label="payoff to player 1")
    sampled = f" (sampled, standard error up to {stderr:.2g})" if stderr else ""
    axes.set(title=f"Payoff table{sampled}", xlabel="player 2's member", ylabel="player 1's member")
    return figure


def mixture_weights(mixtures: tuple[Floats, Floats]) -> Any:
    figure, (axes,) = _blank_figure()
    for player, shift, weights in ((1, -_BAR_WIDTH / 2, mixtures[0]), (2, _BAR_WIDTH / 2, mixtures[1])):
        places = [member + shift for member in range(len(weights))]
        axes.bar(places, weights, _BAR_WIDTH, label=f"player {player}")
    _label(axes, "Least exploitable mixture", "members", "weight")
    axes.legend()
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
