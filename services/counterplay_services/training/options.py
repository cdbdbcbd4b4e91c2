"""A training request's defaults that depend on its game or on each other, and the engine's view of it."""

from counterplay_api import options
from counterplay_api.errors import InvalidInput, LimitExceeded
from counterplay_api.v1.training_pb2 import TrainRequest
from counterplay_engine.errors import choose
from counterplay_engine.evaluation import goofspiel, judges
from counterplay_engine.games.game import Game, View
from counterplay_engine.learning.devices import check_device
from counterplay_engine.training import algorithms, loop
from counterplay_engine.training.meta_solvers.alpharank import MAX_MEMBERS as MAX_ALPHARANK_MEMBERS
from counterplay_engine.training.oracles.exact import FIRST_MEMBERS
from counterplay_engine.training.settings import PpoSettings, Settings

_STEPS, _PHASE_STEPS = 12_800_000, 800_000  # the Global PSRO paper's, on Leduc
_FEWEST_PHASES = 16
_FEWEST_TABLE_EPISODES = 32
_PPO_OPTIONS = ("steps", "phase_steps", "diversity", "judge_steps")
_ESTIMATION_OPTIONS = ("judge", "table_episodes")
_ALWAYS_STORED = (
    "algorithm",
    "oracle",
    "meta_solver",
    "candidates",
    "initial",
    "ablation",
    "seed",
    "device",
    *_ESTIMATION_OPTIONS,
)


def _is_changed(request: TrainRequest, name: str) -> bool:
    """Whether an option is set to something other than its default."""
    option = options.of(TrainRequest)[name]
    value = options.given(request, name)
    return value != option.parse(option.rule.preset) if option.rule.preset else bool(value)


def _algorithm_or(request: TrainRequest, default: str) -> str:
    return request.algorithm or algorithms.owner_of(request.ablation) or default


def _needs_networks(request: TrainRequest) -> str | None:
    """The option that does, if any."""
    for name in _PPO_OPTIONS:
        if _is_changed(request, name):
            return name
    if request.device.startswith("cuda"):
        return f"device {request.device}"
    return algorithms.needs_learning(_algorithm_or(request, Settings.algorithm), request.ablation)


def _complete_ppo(request: TrainRequest, game: Game) -> None:
    if not game.has(View.SIMULATOR):
        raise InvalidInput(
            f"{game.name} is a matrix, which needs no networks; use the exact oracle, with members"
        )
    if request.initial != "uniform":
        raise InvalidInput("the ppo oracle starts from uniform play, or from members that you give")
    if request.ablation == "exact_pe" and not game.has_infoset_table:
        raise LimitExceeded(f"exact_pe needs the tree, but that of {game.name} is too large to compile")
    request.algorithm = _algorithm_or(request, "global_plus")
    algorithm = algorithms.find(request.algorithm, request.ablation)
    if request.judge == judges.EXACT and not game.has(View.SEQUENCE_FORM):
        goofspiel.check(game, is_mixture=algorithm.keeps_population)
    if not request.steps and not (request.members and algorithm.keeps_population):
        request.steps = _STEPS
    if not request.phase_steps:
        request.phase_steps = min(_PHASE_STEPS, request.steps // _FEWEST_PHASES or _PHASE_STEPS)
    if request.steps and request.steps < 2 * request.phase_steps:
        raise InvalidInput(f"steps = {request.steps:,} is less than two phases; lower phase_steps")
    if algorithm.diversity and not request.HasField("diversity"):
        request.diversity = algorithm.diversity


def _refuse_unused(request: TrainRequest, game: Game) -> None:
    algorithm = algorithms.find(request.algorithm, request.ablation)
    name = request.algorithm if request.ablation == "none" else f"{request.algorithm} with {request.ablation}"
    used = set(algorithm.options)
    if algorithm.keeps_population and (request.oracle == "exact" or game.has_infoset_table):
        used.add("meta_solver")  # for meta_exploitability
    for option in ("meta_solver", "candidates", "diversity"):
        if option not in used and _is_changed(request, option):
            raise InvalidInput(f"{name} has no use for {option}; drop it, or choose another algorithm")
    if request.HasField("initial_members") and not algorithm.keeps_population:
        raise InvalidInput(
            f"{name} trains one policy from scratch, and would drop the initial members; leave out initial, "
            f"or choose global_plus, which keeps them"
        )


def check_names(request: TrainRequest) -> None:
    """The checks that need no game."""
    options.settle(request)
    check_device(request.device)
    judges.chosen(request.judge, options.given(request, "judge_steps"))
    choose("oracle", request.oracle, dict.fromkeys(("auto", "exact", "ppo")))
    choose("initial member", request.initial or "uniform", FIRST_MEMBERS)
    algorithms.find(_algorithm_or(request, Settings.algorithm), request.ablation)
    loop.meta_solver_for(settings(request))


def complete(request: TrainRequest, game: Game) -> None:
    """Fill in every choice, so that the stored request fixes the run, and refuse what cannot be run."""
    # A stored request was accepted, perhaps by a version that ignored some option, and must still resume.
    is_new = request.oracle == "auto" or not all(map(request.HasField, _ALWAYS_STORED))
    check_names(request)
    reason = _needs_networks(request)
    if request.oracle == "auto":
        is_compiled = game.has(View.MATRIX) or game.has_infoset_table
        request.oracle = "exact" if is_compiled and not reason else "ppo"
    elif request.oracle == "exact" and is_new:
        # With auto, these only say how to estimate if the game turns out to need that.
        changed = (name for name in _ESTIMATION_OPTIONS if _is_changed(request, name))
        reason = reason or next((name for name in changed if getattr(request, name) != judges.EXACT), None)
    request.initial = request.initial or ("first" if game.has(View.MATRIX) else "uniform")
    if request.oracle == "ppo":
        _complete_ppo(request, game)
    elif reason:
        raise InvalidInput(f"{reason} needs the ppo oracle; drop it, or choose that oracle")
    else:
        game.require(View.SEQUENCE_FORM)
        request.algorithm = _algorithm_or(request, Settings.algorithm)
        request.members = request.members or Settings.members
    if is_new:
        _refuse_unused(request, game)


def settings(request: TrainRequest) -> Settings:
    most = int(options.of(TrainRequest)["members"].rule.max)
    return Settings(
        algorithm=request.algorithm,
        ablation=request.ablation,
        meta_solver=request.meta_solver,
        members=request.members or (MAX_ALPHARANK_MEMBERS if request.meta_solver == "alpharank" else most),
        candidates=request.candidates,
        seed=request.seed,
        target=options.given(request, "target"),
    )


def _table_episodes(request: TrainRequest) -> int:
    """The default is for phases of the usual size. Members that had less training need a rougher table."""
    if _is_changed(request, "table_episodes"):
        return request.table_episodes
    in_proportion = request.table_episodes * min(request.phase_steps, _PHASE_STEPS) // _PHASE_STEPS
    return max(in_proportion, _FEWEST_TABLE_EPISODES)


def ppo_settings(request: TrainRequest) -> PpoSettings:
    return PpoSettings(
        steps=options.given(request, "steps"),
        phase_steps=request.phase_steps,
        diversity=request.diversity,
        table_episodes=_table_episodes(request),
        judge=judges.chosen(request.judge, options.given(request, "judge_steps")) or judges.STANDARD,
        exact=request.judge == judges.EXACT,
    )
