import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from counterplay_engine.errors import InputError
from counterplay_engine.learning import devices
from counterplay_engine.learning.devices import choose_device, one_thread, place_run
from tests.engine.policy_helpers import CPU, load, uncompiled

LONG = 10**9  # steps of self-play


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


@pytest.fixture
def two_gpus(monkeypatch):
    """Stand-ins, on which a kernel fails with any error that is put in the list."""
    errors = []

    def try_gpu(index):
        if errors:
            raise RuntimeError(errors[0])

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(devices, "_try_gpu", try_gpu)
    monkeypatch.setattr(devices, "_gpus_in_use", set())
    monkeypatch.setattr(devices, "_worker_number", None)
    return errors


def test_auto_takes_a_gpu_only_for_long_self_play_in_a_native_simulator(two_gpus):
    native, on_the_host = load("phantom_ttt"), uncompiled("tic_tac_toe")
    cases = [(native, LONG), (native, 0), (native, 1000), (on_the_host, LONG), (load("kuhn_poker"), LONG)]
    placements = [place_run("auto", game, steps) for game, steps in cases]
    assert [placement.device.type for placement in placements] == ["cuda"] + ["cpu"] * 4
    assert len({placement.reason for placement in placements} - {""}) == 5
    assert place_run("cuda:1", native, 0) == (torch.device("cuda:1"), "")
    assert place_run("cpu", native, LONG) == (CPU, "")


def check_refusal(cause):
    with pytest.raises(InputError, match=f"{cause}.*use cpu"):
        choose_device("cuda")
    device, reason = place_run("auto", load("phantom_ttt"), LONG)
    assert device == CPU
    assert cause in reason


def test_a_card_without_kernels_is_refused_or_passed_over_with_the_reason(two_gpus):
    two_gpus.append("CUDA error: no kernel image is available for execution on the device\nFor debugging...")
    check_refusal("no kernel image")


def test_an_old_driver_is_refused_or_passed_over_with_the_reason(monkeypatch):
    def is_available():
        warnings.warn("CUDA initialization: The NVIDIA driver on your system is too old", stacklevel=1)
        return False

    monkeypatch.setattr(torch.cuda, "is_available", is_available)
    check_refusal("too old")


def test_workers_take_the_gpus_in_turn_unless_one_is_named(two_gpus):
    devices.spread_by(iter(range(3)).__next__)
    assert [choose_device("cuda").index for _ in range(3)] == [0, 1, 0]
    assert choose_device("cuda:1").index == 1


def test_a_lasting_error_is_found_after_the_job(two_gpus):
    choose_device("cuda")
    assert devices.release_gpus()
    two_gpus.append("CUDA error: device-side assert triggered")
    assert not devices.release_gpus()
