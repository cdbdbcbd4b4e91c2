import contextlib
import subprocess
import sys

HOLD = """
import sys
from counterplay_services.hosting.numbering import worker_number
print(worker_number(sys.argv[1]), worker_number(sys.argv[1]), flush=True)
sys.stdin.read()
"""


def test_living_workers_have_different_numbers_and_a_dead_ones_is_used_again(tmp_path):
    with contextlib.ExitStack() as stack:

        def start():
            command, pipe = [sys.executable, "-c", HOLD, str(tmp_path)], subprocess.PIPE
            worker = stack.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True))
            return worker, worker.stdout.readline().split()

        (first, first_numbers), (_, second_numbers) = start(), start()
        assert (first_numbers, second_numbers) == (["0", "0"], ["1", "1"])
        first.kill()
        first.wait()
        assert start()[1] == ["0", "0"]
