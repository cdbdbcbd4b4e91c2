"""What a user states about a table, where its cells alone leave a doubt."""

from dataclasses import dataclass

from counterplay_engine.errors import InputError

ALL = "all"  # as `payoff`: the table is a matrix, and each number in it is a payoff
SAY_ALL = 'pass payoff="all" (--payoff all)'
SAY_PAYOFF = 'name the column of payoffs with payoff="NAME" (--payoff NAME)'
SAY_HEADER = "pass header=True or header=False (--header, --no-header)"
SAY_LABELS = "pass labels=True or labels=False (--labels, --no-labels)"


@dataclass(frozen=True)
class Layout:
    """None leaves a choice to the reader."""

    header: bool | None = None  # whether the first row names the columns
    labels: bool | None = None  # whether the first column names the rows
    payoff: str | None = None  # in a long form, the payoff column's heading or number from 1; or ALL

    @property
    def payoff_column(self) -> str | None:
        return None if self.payoff == ALL else self.payoff


UNSTATED = Layout()


class AmbiguousLayout(InputError):
    """A row or column could be labels or numbers. The message says how to state which."""
