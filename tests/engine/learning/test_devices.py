import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from counterplay_engine.learning.devices import one_thread


@pytest.fixture
def three_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(before)


def threads_of_a_new_thread():
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(torch.get_num_threads).result()


def test_overlapping_runs_leave_every_other_thread_as_it_was(three_threads):
    began, may_end = [threading.Event() for _ in range(2)], [threading.Event() for _ in range(2)]

    def run(index):
        with one_thread():
            began[index].set()
            may_end[index].wait()
            return torch.get_num_threads()

    runs, outside = [], []
    with ThreadPoolExecutor(2) as pool:
        for index in range(2):
            runs.append(pool.submit(run, index))
            began[index].wait()
            outside += [torch.get_num_threads(), threads_of_a_new_thread()]
        for index in range(2):  # the first to begin is the first to end
            may_end[index].set()
            runs[index].result()
            outside += [torch.get_num_threads(), threads_of_a_new_thread()]
    assert [run.result() for run in runs] == [1, 1]
    assert outside == [3] * 8
