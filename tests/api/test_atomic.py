import os

import pytest

from counterplay_api.atomic import atomic_write


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    (path := tmp_path / "table.csv").write_text("old")

    def fail_half_way():
        with atomic_write(path, "w") as file:
            file.write("half")
            file.flush()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail_half_way()
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["table.csv"])


def test_a_link_and_the_permissions_of_its_target_are_kept(tmp_path):
    (target := tmp_path / "private").touch(mode=0o600)
    (link := tmp_path / "link").symlink_to(target)
    with atomic_write(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), target.read_bytes(), target.stat().st_mode & 0o777) == (True, b"new", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with atomic_write(pipe) as file:
            file.write(b"rows")
        assert (reader.read(), pipe.is_fifo()) == (b"rows", True)
