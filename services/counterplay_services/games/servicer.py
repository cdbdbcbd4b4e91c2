"""The calls of the Games service."""

from collections.abc import Iterable, Iterator

from counterplay_api import arrays, streams
from counterplay_api.errors import InvalidInput
from counterplay_api.v1 import games_pb2
from counterplay_api.v1.jobs_pb2 import Outcome
from counterplay_engine.games.game import View
from counterplay_engine.games.sources import named
from counterplay_services.scheduler import Servicer

_MOST_FOUND = 1000


class GamesServicer(Servicer):
    def LoadGame(self, pieces: Iterable[games_pb2.LoadGameRequest]) -> Outcome:
        return self.scheduler.accept("game", streams.merge(pieces, streams.MAX_UPLOAD_BYTES))

    def DescribeGame(self, request: games_pb2.DescribeGameRequest) -> Iterator[games_pb2.GameDetails]:
        game, details = self.scheduler.game_store.get(request.game), games_pb2.GameDetails()
        if game.has(View.MATRIX):
            arrays.put(details.payoffs, game.matrix.payoffs)
        elif game.has(View.SEQUENCE_FORM):
            for seat, infosets in enumerate(game.infosets()):
                for infoset, parent in zip(infosets, game.form.treeplexes[seat].parent.tolist(), strict=True):
                    details.infosets.add(player=seat + 1, parent=parent - 1, **infoset._asdict())
        yield details

    def FindInfosets(self, request: games_pb2.FindInfosetsRequest) -> games_pb2.GameDetails:
        from counterplay_engine.games import native

        if request.player not in (1, 2) or len(request.names) + len(request.positions) > _MOST_FOUND:
            raise InvalidInput(f"ask for up to {_MOST_FOUND:,} information sets of player 1 or 2")
        game, seat, details = native.named(request.game), request.player - 1, games_pb2.GameDetails()
        numbers = [game.infoset_named(seat, name) for name in request.names]
        numbers += [game.infoset_holding(seat, position) for position in request.positions]
        starts, parents = game.form.treeplexes[seat]
        for number in numbers:
            # A policy vector has no entry for the empty sequence.
            start, parent = int(starts[number]) - 1, int(parents[number]) - 1
            details.infosets.add(
                player=seat + 1, start=start, parent=parent, **game.infoset(seat, number)._asdict()
            )
        return details

    def ListGames(self, request: games_pb2.ListGamesRequest) -> games_pb2.ListGamesResponse:
        games = (
            games_pb2.NamedGame(name=name, description=about) for name, about in named.catalogue().items()
        )
        return games_pb2.ListGamesResponse(games=games)
