"""Input past a limit is refused before memory is spent on it."""

import zipfile

import pytest

from tests.processes import command_line

_MEMORY_BYTES = 2 << 30


@pytest.mark.parametrize(
    "arguments",
    [
        ["solve", "random(n=100000)"],
        ["solve", "blotto(coins=1000,fields=50)"],
        ["solve", "normal_form(game=leduc_poker)"],
        ["solve", "go"],
        ["solve", "a(" * 100 + ")" * 100],
        ["solve", "huge.csv"],
        ["solve", "huge.npz"],
        ["solve", "deep.efg"],
        ["train", "rps", "--members", "1000000000"],
    ],
    ids=lambda arguments: arguments[1][:20],
)
def test_refused_under_a_memory_cap(tmp_path, arguments):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2 << 30)
    with zipfile.ZipFile(tmp_path / "huge.npz", "w") as archive:
        archive.writestr("payoffs.npy", b"")
        archive.filelist[0].file_size = 3 << 30
    (tmp_path / "deep.efg").write_text('EFG 2 R "" { "A" "B" } ""\n' + 'c "" 1 "" { "a" 1 } 0\n' * 20_000)

    done = command_line(*arguments, home=tmp_path, cwd=tmp_path, memory=_MEMORY_BYTES)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    assert any(words in done.stderr for words in ("limit", "too many", "may have", "at most")), done.stderr
