"""Games by name: a generator's or, failing that, OpenSpiel's."""

from counterplay_engine.clock import Clock
from counterplay_engine.games.game import Game
from counterplay_engine.games.sources import generators
from counterplay_engine.games.sources import spec as specs


def _is_generated(spec: str) -> bool:
    return spec.partition("(")[0] in generators.GENERATORS


def load(spec: str, clock: Clock) -> Game:
    spec = specs.tidy(spec)
    if _is_generated(spec):
        return generators.generate(spec)
    from counterplay_engine.games import native, openspiel_rules
    from counterplay_engine.games.sources import openspiel

    rules = openspiel_rules.load(spec)
    if game := native.find(rules):
        game.prepare(clock)
        return game
    return openspiel.compile_if_fits(rules, clock)


def cache_key(spec: str) -> str | None:
    """What fixes this game's compiled form, or None if it is generated, and so is as quick to make again."""
    spec = specs.tidy(spec)
    if _is_generated(spec):
        return None
    from counterplay_engine.games import native, openspiel_rules

    key = f"{spec} in OpenSpiel {openspiel_rules.VERSION}"
    # Earlier versions stored these games under the plain key, with no sequence form.
    if spec.partition("(")[0] in native.NATIVE_GAMES and native.find(openspiel_rules.load(spec)):
        return f"{key}, native"
    return key


def may_cache(spec: str) -> bool:
    """A game written in Python can change under the same name, so it is compiled afresh."""
    from counterplay_engine.games import openspiel_rules

    return openspiel_rules.is_built_in(specs.tidy(spec))


def catalogue() -> dict[str, str]:
    """Each game string, with a description."""
    from counterplay_engine.games import openspiel_rules

    listing = {}
    for name, generator in generators.GENERATORS.items():
        arguments = ",".join(f"{key}={value}" for key, value in generators.defaults(name).items())
        listing[f"{name}({arguments})"] = (generator.__doc__ or "").splitlines()[0]
    return listing | {
        name: about for name, about in openspiel_rules.catalogue().items() if not _is_generated(name)
    }
