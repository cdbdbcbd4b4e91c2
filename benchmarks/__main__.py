"""python -m benchmarks [GROUP...] prints a table row for each piece of work."""

import os
import sys
import tempfile

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # one core for us and for the peers

import counterplay
from benchmarks import embedded, interfaces, large, served
from counterplay_api.services import QUEUES
from counterplay_services.warm import warm

GROUPS = {
    group.__name__: group
    for group in (
        *(embedded.trees, embedded.leduc, embedded.matrices, embedded.portfolios, embedded.neural),
        *(served.services, served.start_up, served.soak, interfaces.interfaces),
        large.large,
    )
}

if __name__ == "__main__":
    warm(*QUEUES)
    with tempfile.TemporaryDirectory() as home, counterplay.connect(home=home) as client:
        for name in sys.argv[1:] or GROUPS:
            for row in GROUPS[name](client):
                print(row, flush=True)
