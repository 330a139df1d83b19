"""The proof's judgement, on evidence that real servers here cannot be made to give."""

import pytest

from benchlab.host.proof.checks import checks, mismatches
from benchlab.host.proof.option_values import compare
from tests.support.plans import first_job, plan_for

MIB = 2**20
CHUNKS = {"innodb_buffer_pool_chunk_size": str(128 * MIB), "innodb_buffer_pool_instances": "1"}


def judged(keys=None, variables=None, **changes):
    job = first_job(
        plan_for(**keys or {}), options=["thread_pool_size", "core_file"], plugins=["thread_pool.so"]
    )
    asked = set(job.meaning)
    job.server.expected[:] = [o for o in job.server.expected if f"mysqld.{o.name}" in asked]
    evidence = {
        "allocators": {},
        "preload_mapped": False,
        "environment": {},
        "complaints": [],
        "huge_bytes_touched": 0,
        "huge_mappings": [],
        "thread_pool_threads": None,
        "cpus": [0, 1, 2, 3],
        "engines": {"sbtest.sbtest1": "InnoDB"},
        "tls_cipher": "",
        "variables": {
            "thread_handling": "one-thread-per-connection",
            "large_pages": "OFF",
            **(variables or {}),
        },
    }
    return mismatches(checks(job, evidence | changes))


def test_a_server_that_got_what_was_asked():
    assert judged() == ""


@pytest.mark.parametrize(
    ("keys", "evidence", "said"),
    [
        ({}, {"allocators": {"/b/bin/mysqld": "jemalloc"}}, "asked for glibc, got /b/bin/mysqld"),
        (
            {"axes": {"allocator": "jemalloc"}},
            {"allocators": {"/lib/jemalloc.so": "jemalloc", "/lib/t.so": "tcmalloc"}},
            "another allocator is there too",
        ),
        ({"axes": {"cpus": 1}}, {}, "CPU affinity: asked for 0, got 0,1,2,3"),
        ({"axes": {"thread_pool_size": 2}}, {}, "thread pool: asked for on"),
        ({}, {"engines": {"sbtest.a": "InnoDB", "sbtest.b": "MyISAM"}}, "got innodb in 1, myisam in 1"),
        ({}, {"engines": {}}, "no tables"),
        ({}, {"tls_cipher": "AES"}, "TLS: asked for off"),
        ({"mysqld": {"gone": 1}}, {}, "no such variable"),
        ({"mysqld": {"core_file": None}}, {"complaints": ["'core-file' was removed"]}, "was removed"),
        (
            {"mysqld": {"skip_log_bin": None}},
            {"variables": {"log_bin": "ON"}},
            "log_bin: asked for OFF, got ON",
        ),
        (
            {
                "allocators": {"g": {"library": "glibc", "env": {"MALLOC_ARENA_MAX": 2}}},
                "axes": {"allocator": "g"},
            },
            {},
            "MALLOC_ARENA_MAX: asked for 2, got nothing",
        ),
    ],
)
def test_mismatches(keys, evidence, said):
    assert said in judged(keys, **evidence)


@pytest.mark.parametrize(
    ("chunk", "mappings", "holds"),
    [
        (128, [132, 132], True),
        (128, [132], False),
        (0, [124, 106, 200], True),
        # Seen on MariaDB 10.11 short of pages: its other caches got them, and the pool silently did not.
        (0, [124, 106], False),
    ],
)
def test_large_pages_must_hold_the_whole_pool(chunk, mappings, holds):
    variables = {"innodb_buffer_pool_size": str(200 * MIB), "innodb_buffer_pool_chunk_size": str(chunk * MIB)}
    evidence = {"huge_bytes_touched": 2 * MIB, "huge_mappings": [size * MIB for size in mappings]}
    assert (judged({"axes": {"large_pages": True}}, variables, **evidence) == "") == holds


@pytest.mark.parametrize(
    ("name", "asked", "got", "holds"),
    [
        ("innodb_buffer_pool_size", "200M", 256 * MIB, True),
        ("innodb_buffer_pool_size", "200M", 128 * MIB, False),
        ("innodb_buffer_pool_size", "128M", 256 * MIB, False),
        ("innodb_buffer_pool_instances", "8", 1, False),
        ("read_buffer_size", "10000", 8192, True),
        ("read_buffer_size", "100", 8192, False),
        ("innodb_io_capacity", "50", 100, False),
        ("long_query_time", "0.5", "0.500000", True),
        ("innodb_doublewrite", "0", "OFF", True),
        ("innodb_doublewrite", "ON", "OFF", False),
        ("query_cache_type", "2", "DEMAND", True),
        ("innodb_flush_method", "o_direct", "O_DIRECT", True),
        ("innodb_flush_method", "O_DIRECT", "O_DIRECT_NO_FSYNC", False),
        ("optimizer_switch", "mrr=off", "index_merge=on,mrr=off", True),
        ("optimizer_switch", "mrr=off", "index_merge=on,mrr=on", False),
        ("sql_mode", "", "STRICT_TRANS_TABLES", False),
        ("character_set_server", "utf8", "utf8mb3", True),
        ("log_bin", "binlog", "ON", True),
    ],
)
def test_option_values(name, asked, got, holds):
    assert compare(name, asked, CHUNKS | {name: str(got)})[0] == holds
