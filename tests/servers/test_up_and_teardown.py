"""`up`, `stop` and `teardown`, on a root of their own."""

import re
from pathlib import Path

import pymysql

from tests.support.lab import MARIADB, Lab, write_matrix

KNOBS = [Path("/proc/sys/vm/nr_hugepages"), Path("/proc/sys/vm/hugetlb_shm_group")]


def test_up_serves_until_teardown_leaves_nothing(open_folder, tmp_path, huge_pages):
    (open_folder / "own").mkdir()
    lab, found = Lab.at(open_folder / "own"), [knob.read_text() for knob in KNOBS]
    matrix = {"builds": {"maria": MARIADB}, "axes": {"allocator": ["glibc", "jemalloc"], "large_pages": True}}
    matrix["baseline"] = {"allocator": "glibc"}
    try:
        up = lab.command("up", write_matrix(tmp_path, matrix), "--set", "axes.allocator=jemalloc")
        assert up.returncode == 0, up.stderr
        socket = re.search(r"--socket=(\S+)", up.stdout)[1]
        with pymysql.connect(unix_socket=socket, user="sbtest", database="sbtest") as connection:
            cursor = connection.cursor()
            cursor.execute("SELECT COUNT(*), @@version_malloc_library FROM sbtest2")
            rows, allocator = cursor.fetchone()
        assert (rows, allocator.split()[0]) == (2000, "jemalloc")
        [server] = lab.processes()
        assert server.uids().real != 0
        assert KNOBS[0].read_text() != found[0]

        refused = lab.run(tmp_path, matrix)
        assert refused.returncode == 1
        assert "in use by `benchlab up`" in refused.output
        assert server.is_running()
    finally:
        teardown = lab.command("teardown")
    assert teardown.returncode == 0, teardown.stderr
    assert not server.is_running() or server.status() == "zombie"
    assert not lab.root.exists()
    assert [knob.read_text() for knob in KNOBS] == found
