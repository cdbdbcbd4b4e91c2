"""The experiments of the portfolio paper (Drabent et al.), each with `optimal` added."""

from counterplay_api.v1.portfolios_pb2 import RunStudyRequest

_SIZES = range(3, 16)
PAPER_METHODS = ["optimal", "pure", "double_oracle", "gct", "gct_clip", "random_mixed", "random_gradient"]


def _gct(seeds: int, option: str, values: list[str], *others: str) -> RunStudyRequest:
    methods = ["optimal", *(f"gct({option}={value})" for value in values), *others]
    return RunStudyRequest(games=["random"], sizes=_SIZES, rates=[0.3, 0.5], methods=methods, seeds=seeds)


PRESETS = {
    "figure2": RunStudyRequest(
        games=["random", "rps"], sizes=_SIZES, rates=[0.3, 0.5], methods=PAPER_METHODS, seeds=100
    ),
    "gct_normalisation": _gct(50, "normalisation", ["none", "length", "clip"]),
    "gct_gradients": _gct(20, "gradients", ["500", "1000", "5000", "10000", "20000"]),
    "gct_scale": _gct(50, "scale", ["0.01", "0.1", "0.3", "0.6", "1"]),
    "gct_grounding": _gct(50, "grounding_epsilon", ["0", "0.1", "0.5", "1", "2"], "gct(grounding=uniform)"),
}
