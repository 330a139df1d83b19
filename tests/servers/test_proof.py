"""One matrix of good and bad variants on real servers: each gets its due, and none stops the rest."""

import shutil
from pathlib import Path

import pytest

from tests.support.lab import HUGE_PAGES, MARIADB, MYSQL

LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
THREAD_CACHE, CACHE_SIZES = "TCMALLOC_MAX_TOTAL_THREAD_CACHE_BYTES", ("33554432", "268435456")
RESERVED = Path("/proc/sys/vm/nr_hugepages")
AWKWARD = '{{ 7 * 7 }} \'; "$(false)" # \\n `x` [b]'


def own(library, path):
    return {"library": library, "source": "path", "path": str(path)}


def maria(**keys):
    return {"build": "maria", **keys}


@pytest.fixture(scope="module")
def study(lab, open_folder, tmp_path_factory):
    files = open_folder / "own libraries"
    files.mkdir()
    (files / "text.so").write_text("not a library\n")
    shutil.copy(LIBRARIES / "libtcmalloc_minimal.so.4", files / "private.so")
    matrix = {
        "name": AWKWARD,
        "builds": {"mysql": MYSQL, "maria": MARIADB},
        "allocators": {
            "tuned": {"library": "jemalloc", "env": {"MALLOC_CONF": "dirty_decay_ms:-1"}},
            "misspelt": {"library": "jemalloc", "env": {"MALLOC_CONF": "dirty_decay:-1"}},
            "private": {**own("tcmalloc", files / "private.so"), "env": {"TCMALLOC_RELEASE_RATE": AWKWARD}},
            **{f"cache {size}": {"library": "tcmalloc", "env": {THREAD_CACHE: size}} for size in CACHE_SIZES},
            "text": own("jemalloc", files / "text.so"),
            "zlib": own("jemalloc", LIBRARIES / "libz.so.1"),
            "mislabelled": own("jemalloc", files / "private.so"),
            "gone": own("jemalloc", files / "gone.so"),
        },
        "configs": {
            "mysql pinned": {
                "build": "mysql",
                "allocator": "tuned",
                "large_pages": True,
                "cpus": 1,
                "buffer_pool": "200M",
            },
            "mysql pooled": {"build": "mysql", "thread_pool_size": 2},
            "mysql myrocks": {"build": "mysql", "engine": "rocksdb"},
            "mysql instances": {"build": "mysql", "buffer_pool": "256M", "buffer_pool_instances": 2},
            "unpooled": maria(thread_pool_size="off", allocator="mimalloc", large_pages=True),
            "pooled": maria(thread_pool_size=2),
            AWKWARD: maria(allocator="private", mysqld={"report_host": AWKWARD}),
            **{f"cache {size}": maria(allocator=f"cache {size}") for size in CACHE_SIZES},
            "unknown option": maria(mysqld={"no_such_option": 1}),
            "removed option": maria(mysqld={"innodb_thread_concurrency": 4}),
            **{name: maria(allocator=name) for name in ("misspelt", "text", "zlib", "mislabelled", "gone")},
        },
        "axes": {"workload": "point-query", "threads": 2},
    }
    with HUGE_PAGES:
        pages = RESERVED.read_text()
        run = lab.run(tmp_path_factory.mktemp("proof"), matrix)
        assert RESERVED.read_text() == pages
    assert run.returncode == 1, run.output
    assert lab.processes() == []
    return run


@pytest.fixture(scope="module")
def rows(study):
    return {row["config"]: row for row in study.rows}


def proof_of(study, config):
    [measurement] = [m for m in study.measurements if m.cell["config"] == config]
    assert measurement.status == "ok", measurement.reason
    return {check["subject"]: check for check in measurement.details.proof()}, measurement


@pytest.mark.parametrize(
    ("config", "status", "said"),
    [
        ("mysql pooled", "skipped", "no thread pool"),
        ("mysql myrocks", "skipped", "no MyRocks"),
        ("mysql instances", "invalid", "innodb_buffer_pool_instances: asked for 2, got 1"),
        ("unknown option", "failed", "unknown variable 'no_such_option=1'"),
        ("removed option", "invalid", "was removed"),
        ("misspelt", "invalid", "Invalid conf pair: dirty_decay:-1"),
        ("text", "invalid", "cannot be preloaded"),
        ("zlib", "invalid", "is no allocator"),
        ("mislabelled", "invalid", "that file is tcmalloc"),
        ("gone", "failed", "gone.so"),
    ],
)
def test_what_went_wrong_has_a_reason_and_no_throughput(rows, config, status, said):
    row = rows[config]
    assert (row["status"], row["tps"], row["qps"]) == (status, "", "")
    assert said in row["reason"]


@pytest.mark.parametrize(
    ("config", "file"),
    [
        ("mysql pinned", "libjemalloc"),
        ("unpooled", "libmimalloc"),
        ("pooled", "glibc"),
        (AWKWARD, "private.so"),
    ],
)
def test_the_allocator_that_is_mapped_is_recorded(rows, config, file):
    assert rows[config]["status"] == "ok", rows[config]["reason"]
    assert Path(rows[config]["allocator_loaded"]).name.startswith(file)
    assert float(rows[config]["qps"]) > 0


def test_large_pages_affinity_environment_and_rounding_are_proven(study):
    proof, measurement = proof_of(study, "mysql pinned")
    assert proof["large pages"]["asked"] == "the 256 MiB pool"
    assert proof["CPU affinity"]["got"].isdecimal()
    assert proof["environment MALLOC_CONF"]["got"] == "dirty_decay_ms:-1"
    assert measurement.notes["allocator_version"].startswith("5.")
    assert "rounded up" in proof["innodb_buffer_pool_size"]["note"]
    assert "[mysqld_safe]" in measurement.details.my_cnf().split("malloc-lib = ")[0]


@pytest.mark.parametrize("size", CACHE_SIZES)
def test_allocators_that_differ_only_in_the_environment_are_variants(study, size):
    proof, measurement = proof_of(study, f"cache {size}")
    assert proof[f"environment {THREAD_CACHE}"]["got"] == size
    assert measurement.notes["allocator_version"]


def test_the_thread_pool_is_proven_both_ways(study):
    assert proof_of(study, "pooled")[0]["thread pool"]["got"].startswith("pool-of-threads, ")
    assert proof_of(study, "unpooled")[0]["thread pool"]["got"] == "one-thread-per-connection"


def test_text_from_the_matrix_stays_text(study):
    proof, measurement = proof_of(study, AWKWARD)
    assert measurement.details.server_variables()["report_host"] == AWKWARD
    assert proof["environment TCMALLOC_RELEASE_RATE"]["got"] == AWKWARD
    assert f"config={AWKWARD}" in study.output
