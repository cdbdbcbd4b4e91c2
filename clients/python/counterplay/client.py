"""The client, whose methods are the same embedded and remote."""

import contextlib
import os
import uuid
from collections.abc import Iterable, Mapping
from typing import Any, Literal, overload

from counterplay import arguments, sources
from counterplay.games import Game
from counterplay.jobs import Job
from counterplay.policies import encoding as policies
from counterplay.policies.batched import BatchedPolicy
from counterplay.policies.networks import Mixture
from counterplay.presentation.output import Presentable
from counterplay.results.decoding import decode
from counterplay.results.equilibrium import Equilibrium
from counterplay.results.exploitability import Exploitability, as_number
from counterplay.results.population import Population
from counterplay.results.portfolio import Evaluation, Portfolio
from counterplay.results.study import Study
from counterplay.transport import local
from counterplay.transport.protocol import Transport
from counterplay_api import arrays, progress
from counterplay_api import options as api_options
from counterplay_api.errors import Error, InvalidInput, NotFound
from counterplay_api.options import fill
from counterplay_api.v1 import games_pb2, jobs_pb2, portfolios_pb2, solver_pb2, training_pb2
from counterplay_api.vectors import Vector

# A 2-D array or a pair of them, a DataFrame, a file's path, a game string, an OpenSpiel game, or a Game.
Source = Any
_STREAMED = ("LoadGame", "Measure", "Evaluate", "Construct", "Train")


class Client:
    """Options are keyword arguments, listed with their defaults in docs/reference.md and by `--help`.

    Each method that takes a game's source also takes `header`, `labels` and `payoff`, as `game` does.
    """

    def __init__(self, transport: Transport, embedded: bool = False) -> None:
        """`embedded` says that the services run in this process, and so know the games registered here."""
        self._transport, self._embedded = transport, embedded

    def _submit(self, service: str, method: str, request: Any, wait: bool, game: Game | None = None) -> Any:
        if not (wait and self._embedded):  # an embedded call that waits makes no job, and is never retried
            request.submission.request_id = request.submission.request_id or uuid.uuid4().hex
            request.submission.background = not wait
        outcome = self._transport.call(service, method, request, streamed=method in _STREAMED)
        if outcome.HasField("result"):
            result = outcome.result
        elif not wait:
            return Job(self._transport, outcome.job)
        else:
            # Nobody else knows of this job, so it goes when the wait ends, however that is.
            job: Job[Any] = Job(self._transport, outcome.job)
            try:
                report = progress.Reporter()
                for update in job.watch() if progress.is_wanted() else ():
                    report(update.done, update.note)
                result = job.result_message()
            finally:
                with contextlib.suppress(Error):
                    job.delete()
        if hasattr(request, "game") and not result.game.HasField("ref"):
            result.game.ref.CopyFrom(request.game)
        return decode(result, self._transport, game)

    def _set_game(self, request: Any, source: Source, inline: bool = True) -> Game | None:
        """Name the game in a request. A table that can travel with it needs no call of its own."""
        if inline and arguments.is_array(source):
            source = sources.numbers(source, "the payoff table")
            if source.ndim == 2 and source.nbytes <= self._transport.max_inline_bytes:
                sources.put_matrix(request.game.matrix, source)
                return None
        game = self.game(source)
        request.game.CopyFrom(game.message.ref)
        return game

    def _laid_out(self, source: Source, options: dict[str, Any]) -> Source:
        """Take the layout out of a call's options and, if it states anything, load the game with it."""
        if not options:
            return source
        layout = {name: options.pop(name, None) for name in api_options.of(games_pb2.TableLayout)}
        return source if all(value is None for value in layout.values()) else self.game(source, **layout)

    def _put_again(self, request: games_pb2.LoadGameRequest, game: Game) -> None:
        """Describe a game that came from a file of results or from another client."""
        if game.kind == "matrix":
            sources.put_matrix(request.matrix, game.payoffs)
            request.matrix.name = game.name
            request.matrix.row_labels.extend(game.message.row_labels)
            request.matrix.column_labels.extend(game.message.column_labels)
        elif game.message.openspiel:
            request.name = game.name
        else:
            raise InvalidInput(f"{game.name} was loaded by another client; give its file or object again")

    def game(
        self,
        source: Source,
        *,
        header: bool | None = None,
        labels: bool | None = None,
        payoff: str | int | None = None,
    ) -> Game:
        """Load and check a game. Every other method also takes a source in place of a game.

        For a table in a file or a DataFrame, `header` and `labels` say whether its first row and column are
        names. `payoff` is the heading or number of a long form's payoff column, or "all" for a matrix.
        """
        is_stated = not (header is None and labels is None and payoff is None)
        if isinstance(source, Game) and source.transport is self._transport and not is_stated:
            return source
        request, moves = games_pb2.LoadGameRequest(), None
        fill(
            request.layout,
            {"header": header, "labels": labels, "payoff": None if payoff is None else str(payoff)},
        )
        if isinstance(source, Presentable) or sources.is_saved_result(source):
            raise InvalidInput(
                "this is a result, not a game; its game is `result.game`, and `counterplay.load` opens a saved one"
            )
        if is_stated and (isinstance(source, Game) or arguments.is_openspiel(source)):
            raise InvalidInput(
                "header, labels and payoff describe a table, but this game is loaded; drop them"
            )
        if isinstance(source, Game):
            if source.message.ref.HasField("matrix"):
                return source
            if source.rules is not None:
                return self.game(source.rules)
            self._put_again(request, source)
        elif arguments.is_openspiel(source):
            from counterplay import openspiel_games

            moves = openspiel_games.put(request, source, self._embedded)
        elif sources.is_frame(source):
            sources.put_frame(request.frame, source, request.layout)
        elif arguments.is_array(source):
            sources.put_matrix(request.matrix, source)
        elif sources.is_path(source):
            sources.put_file(request.file, source)
        else:
            request.name = str(source).encode(errors="replace").decode()
        game: Game = self._submit("games", "LoadGame", request, wait=True)
        if moves:
            game.copy_of(source, moves)
        return game

    def games(self) -> dict[str, str]:
        """The names of the generators and of OpenSpiel's games, with descriptions."""
        listing = self._transport.call("games", "ListGames", games_pb2.ListGamesRequest())
        return {game.name: game.description for game in listing.games}

    @overload
    def solve(self, game: Source, *, wait: Literal[True] = True, **options: Any) -> Equilibrium: ...
    @overload
    def solve(self, game: Source, *, wait: Literal[False], **options: Any) -> Job[Equilibrium]: ...
    def solve(self, game: Source, *, wait: bool = True, **options: Any) -> Any:
        """An equilibrium, with its exploitability. Options: method, selection, tolerance, time_limit."""
        game = self._laid_out(game, options)
        request = fill(solver_pb2.SolveRequest(), options)
        return self._submit("solver", "Solve", request, wait, self._set_game(request, game, wait))

    @overload
    def exploitability(
        self, game: Source, policy: Any, *, wait: Literal[True] = True, **options: Any
    ) -> float: ...
    @overload
    def exploitability(
        self, game: Source, policy: Any, *, wait: Literal[False], **options: Any
    ) -> Job[Exploitability]: ...
    def exploitability(self, game: Source, policy: Any, *, wait: Any = True, **options: Any) -> Any:
        """NashConv / 2 of two vectors, a Network, a BatchedPolicy, an OpenSpiel policy, a result or "uniform".

        In a large game it is an estimate. The number's `details` say how it was found.
        """
        game = self.game(self._laid_out(game, options))
        policy = arguments.played_by(game, arguments.opened(policy))
        members, mixture = [policy], getattr(policy, "mixture", None)
        if isinstance(mixture, Mixture):
            members, options["mixtures"] = list(mixture.networks), arguments.mixture_weights(mixture, options)
        elif isinstance(policy, BatchedPolicy) or policies.needs_judge(game, policy):
            return as_number(self._measure_here(game, policy, wait, options))
        measured = self.population_exploitability(game, members, wait=wait, **options)
        return as_number(measured) if wait else measured

    def _measure_here(self, game: Game, policy: Any, wait: bool, options: dict[str, Any]) -> Exploitability:
        if not wait:
            raise InvalidInput("a Python policy is measured in this thread, not as a job; drop wait=False")
        request = fill(solver_pb2.MeasureRequest(game=game.message.ref), options)
        if isinstance(policy, BatchedPolicy):
            result = self._transport.measure_here(request, policy.function, batched=True)
        else:
            from counterplay.policies import openspiel

            result = self._transport.measure_here(request, openspiel.asker(game, policy), batched=False)
        return Exploitability.of(result.exploitability)

    @overload
    def population_exploitability(
        self, game: Source, members: Iterable[Any], *, wait: Literal[True] = True, **options: Any
    ) -> Exploitability: ...
    @overload
    def population_exploitability(
        self, game: Source, members: Iterable[Any], *, wait: Literal[False], **options: Any
    ) -> Job[Exploitability]: ...
    def population_exploitability(
        self, game: Source, members: Any, *, wait: bool = True, mixtures: Any = None, **options: Any
    ) -> Any:
        """The least exploitability of any mixture of these policies. Options: shared, judge.

        With `mixtures`, one for each seat, it is the exploitability of those.
        """
        loaded = self.game(self._laid_out(game, options))
        request, members = fill(solver_pb2.MeasureRequest(), options), arguments.for_game(loaded, members)
        self._set_game(request, loaded)
        # Embedded services read these where they lie, so they must outlive the call.
        referred: list[Vector] = []

        def refer(vector: Vector) -> str:
            referred.append(vector)
            return self._transport.refer(vector, lasting=not wait)

        policies.put_members(request.members, loaded, members, refer)
        if mixtures is not None:
            pair = sources.numbers(mixtures, "the pair of mixtures")
            if pair.ndim != 2 or len(pair) != 2:
                raise InvalidInput("give two mixtures of the members, one for each seat")
            arrays.put_pair(request.mixtures, (pair[0], pair[1]))
        return self._submit("solver", "Measure", request, wait, loaded)

    @overload
    def portfolio(
        self, game: Source, k: int | None = None, *, wait: Literal[True] = True, **options: Any
    ) -> Portfolio: ...
    @overload
    def portfolio(
        self, game: Source, k: int | None = None, *, wait: Literal[False], **options: Any
    ) -> Job[Portfolio]: ...
    def portfolio(
        self, game: Source, k: int | None = None, *, wait: bool = True, population: Any = None, **options: Any
    ) -> Any:
        """The k strategies that best stand in for a player. Options include max_cost, curve and method.

        In a tree, `population` is one to compress. A Population also serves as `game`.
        """
        game = arguments.opened(self._laid_out(game, options))
        request = portfolios_pb2.ConstructRequest()
        fill(request.options, {"k": k, **options})
        if isinstance(game, Population):
            if population is not None and population is not game:
                raise InvalidInput("two populations were given; give one, or a game and one")
            game, population = game.game, game
        if population is None:
            return self._submit("portfolios", "Construct", request, wait, self._set_game(request, game, wait))
        game = self.game(game)
        arguments.put_population(request, game, population)
        self._set_game(request, game)
        # The result's game may be the population's payoff table, so it is not passed on.
        return self._submit("portfolios", "Construct", request, wait)

    @overload
    def evaluate(
        self, game: Source, strategies: Any, *, wait: Literal[True] = True, **options: Any
    ) -> Evaluation: ...
    @overload
    def evaluate(
        self, game: Source, strategies: Any, *, wait: Literal[False], **options: Any
    ) -> Job[Evaluation]: ...
    def evaluate(self, game: Source, strategies: Any, *, wait: bool = True, **options: Any) -> Any:
        """The cost of a portfolio, given as a k × n array, a file or a Portfolio. Options: utility, player."""
        game, strategies = self._laid_out(game, options), arguments.opened(strategies)
        request = fill(portfolios_pb2.EvaluateRequest(), options)
        if isinstance(strategies, Portfolio):
            game = self.game(game)
            arguments.put_portfolio(request, game, strategies)
        elif isinstance(strategies, Presentable):
            kind = type(strategies).__name__
            raise InvalidInput(
                f"this result's kind is {kind}, not Portfolio; give a table with a strategy in each row"
            )
        elif isinstance(strategies, str | os.PathLike):
            sources.put_file(request.file, strategies)
        elif sources.is_frame(strategies) and not sources.is_default_axis(strategies.columns):
            text = strategies.to_csv(index=not sources.is_default_axis(strategies.index))
            sources.put_text(request.file, "DataFrame.csv", text)
        elif isinstance(strategies, list | tuple) and any(map(policies.is_openspiel, strategies)):
            game, seat = self.game(game), 0 if request.player == 1 else 1
            arrays.put(request.strategies, policies.vectors(game, strategies, seat, "the portfolio"))
        else:
            arrays.put(request.strategies, sources.numbers(strategies, "the portfolio"))
        return self._submit("portfolios", "Evaluate", request, wait, self._set_game(request, game, wait))

    def train(
        self,
        game: Source,
        *,
        portfolio: int | Mapping[str, Any] | None = None,
        initial: Any = None,
        request_id: str = "",
        **options: Any,
    ) -> Job[Population]:
        """Start a PSRO run. `portfolio`, a size or a dict of portfolio options, names a job to follow it.

        `initial` may be a list of policies or a Population, to start from.
        Calls with the same `request_id` share one job.
        """
        game = self._laid_out(game, options)
        request = fill(training_pb2.TrainRequest(), options)
        request.submission.request_id = str(request_id or "")
        if portfolio is not None:
            request.portfolio.SetInParent()
            fill(request.portfolio, portfolio if isinstance(portfolio, Mapping) else {"k": portfolio})
        loaded = self.game(game)
        self._set_game(request, loaded)
        initial = arguments.for_game(loaded, initial)
        if initial is None or isinstance(initial, str):
            fill(request, {"initial": initial})
        else:
            policies.put_members(request.initial_members, loaded, initial)
        job: Job[Population] = self._submit("training", "Train", request, wait=False)
        return job

    def study(self, preset: str | None = None, *, request_id: str = "", **options: Any) -> Job[Study]:
        """Start a sweep. Options: games, seeds, and either sizes, k, rates and methods, or algorithms."""
        request = fill(portfolios_pb2.RunStudyRequest(), {"preset": preset, **options})
        request.submission.request_id = str(request_id or "")
        job: Job[Study] = self._submit("portfolios", "RunStudy", request, wait=False)
        return job

    def job(self, job_id: str) -> Job[Any]:
        if not isinstance(job_id, str):
            raise NotFound(f"there is no job {job_id!r}; a job's id is text")
        return Job(self._transport, self._transport.call("jobs", "GetJob", jobs_pb2.GetJobRequest(id=job_id)))

    def jobs(self, limit: int | None = None, page_size: int = 200) -> list[Job[Any]]:
        """Jobs, newest first, fetched a page at a time."""
        found: list[Job[Any]] = []
        request = jobs_pb2.ListJobsRequest(page_size=min(page_size, limit or page_size))
        while True:
            page = self._transport.call("jobs", "ListJobs", request)
            found += [Job(self._transport, job) for job in page.jobs]
            request.page_token = page.next_page_token
            if not request.page_token or (limit is not None and len(found) >= limit):
                return found[:limit]

    def close(self) -> None:
        """Embedded jobs stop, and can be resumed. Remote ones run on."""
        self._transport.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def connect(
    address: str | None = None,
    *,
    home: str | os.PathLike[str] | None = None,
    token: str | None = None,
    tls: bool | str | os.PathLike[str] | None = None,
) -> Client:
    """A client of the services at "host:port" or, with no address, of services embedded in this process.

    `home` is the embedded data folder. `token` defaults to $COUNTERPLAY_TOKEN. `tls` is True for the system's
    certificate authorities or the path of one's certificate, and defaults to $COUNTERPLAY_TLS_CA.
    """
    if not address:
        return Client(local.embedded(local.data_folder(home)), embedded=True)
    from counterplay.transport.remote import Remote

    return Client(Remote(address, token, tls))
