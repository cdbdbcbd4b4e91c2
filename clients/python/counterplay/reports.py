"""One self-contained HTML page about some results."""

import base64
import html
import io
from collections.abc import Iterator, Mapping
from typing import Any

from counterplay.presentation import plots
from counterplay.presentation.output import PathLike, Presentable, html_table, printable, writing
from counterplay.results.population import Population, training_chart
from counterplay.results.portfolio import Portfolio
from counterplay.results.study import Study
from counterplay_api.errors import InvalidInput

_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Counterplay report</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2330; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h2 { border-top: 1px solid #d5d9e0; margin-top: 2rem; padding-top: 1rem; overflow-wrap: anywhere }
div { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(26rem, 100%%), 1fr)); gap: 1rem }
img { width: 100%% }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; display: block; overflow-x: auto }
th, td { text-align: left; padding: .15rem 1.2rem .15rem 0; border-bottom: 1px solid #e8eaee }
</style></head><body><h1>Counterplay report</h1>
%s
</body></html>
"""


def _image(figure: Any, about: str) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=150)
    return f'<img alt="{about}" src="data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}">'


def _heading(text: str) -> str:
    return f"<h2>{html.escape(printable(text))}</h2>"


def _sections(results: Mapping[str, Presentable]) -> Iterator[str]:
    runs = {name: result for name, result in results.items() if isinstance(result, Population)}
    for game in dict.fromkeys(run.game.name for run in runs.values()):
        alike = {f"{run.algorithm} ({name})": run for name, run in runs.items() if run.game.name == game}
        curves = (_image(training_chart(alike, x), f"PE against {x}") for x in ("steps", "seconds"))
        yield f"{_heading(f'Training on {game}')}<div>{''.join(curves)}</div>"
    for name, result in results.items():
        yield f"{_heading(name)}<p>{html.escape(printable(result.headline()))}</p>"
        if isinstance(result, Population):
            table = plots.payoff_table(result.payoffs, result.table_stderr)
            weights = plots.mixture_weights(result.exploitability.mixtures)
            yield f"<div>{_image(table, 'payoff table')}{_image(weights, 'mixture weights')}</div>"
        elif isinstance(result, Portfolio):
            yield f"<div>{_image(result.figure(), 'cost against k')}{html_table(result.curve_table())}</div>"
        elif isinstance(result, Study):
            yield _image(result.figure(), "means with standard errors")
        yield html_table(result.excerpt())


def report(results: Mapping[str, Any], path: PathLike) -> None:
    """Write a page about these results, each under its name."""
    for name, result in results.items():
        if not isinstance(result, Presentable):
            raise InvalidInput(f"{name} is not an equilibrium, a population, a portfolio or a study")
    page = _PAGE % "\n".join(_sections(results))
    with writing(path, "w", encoding="utf-8") as file:
        file.write(page)
