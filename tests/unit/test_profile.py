import pytest

from benchlab.host.lab import HostError
from benchlab.host.runner import profiler
from benchlab.results.profile import allocator_share, read_folded, top_symbols

PERF_SCRIPT = """\
   4242
\tffffffff81e001a0 clear_page ([kernel.kallsyms])
\t           2f1c0 [unknown] (/opt/my (lab)/libjemalloc.so.2)
\t          9a1b2c (anonymous namespace)::run<int (*)(int)> (/opt/mysql/bin/mysqld (deleted))

   4243

"""
ROOT = "(unnamed) [libc.so.6];do_command [mysqld]"


def test_perfs_samples_become_stacks_from_the_outermost_frame():
    assert list(profiler.stacks(PERF_SCRIPT.splitlines(keepends=True))) == [
        "(anonymous namespace)::run<int (*)(int)> [mysqld];(unnamed) [libjemalloc.so.2];clear_page [kernel]",
        "(unnamed) [unknown]",
    ]


def test_a_file_that_perf_cannot_read_is_an_error_and_leaves_no_stacks(tmp_path):
    with pytest.raises(HostError, match=r"no samples .*perf\.data"):
        profiler.fold(tmp_path / "perf.data", tmp_path / "stacks.folded")
    assert not (tmp_path / "stacks.folded").exists()


def test_top_symbols_count_the_innermost_frame(tmp_path):
    (tmp_path / "stacks").write_text("a [x];b [x] 2\nc [x];b [x] 1\na [x] 1\n")
    assert top_symbols(read_folded(tmp_path / "stacks")) == [("b [x]", 0.75), ("a [x]", 0.25)]


def test_a_preloaded_allocator_is_told_by_its_library_and_pays_for_what_it_calls():
    stacks = {
        f"{ROOT};malloc [libjemalloc.so.2]": 1,
        f"{ROOT};(unnamed) [libjemalloc.so.2];madvise [libc.so.6];zap_pte_range [kernel]": 2,
        f"{ROOT};my_malloc [mysqld]": 3,
        f"{ROOT};(unnamed) [libc.so.6]": 4,
    }
    assert allocator_share(stacks, "/usr/lib/libjemalloc.so.2") == 0.3


def test_glibc_is_told_by_its_symbols():
    stacks = {
        f"{ROOT};_int_malloc [libc.so.6]": 1,
        f"{ROOT};cfree@GLIBC_2.2.5 [libc.so.6];(unnamed) [libc.so.6];futex_wait [kernel]": 1,
        f"{ROOT};operator new [libstdc++.so.6.0.30]": 1,
        f"{ROOT};__memmove_avx_unaligned_erms [libc.so.6]": 3,
        f"{ROOT};freeaddrinfo [libc.so.6]": 1,
        f"{ROOT};free [mysqld]": 3,
    }
    assert allocator_share(stacks, None) == 0.3


def test_the_share_is_unknown_with_a_stripped_libc_or_no_samples():
    stacks = {f"{ROOT};malloc [libc.so.6]": 2, f"{ROOT};(unnamed) [libc.so.6]": 5, ROOT: 93}
    assert allocator_share(stacks, None) is None
    assert allocator_share({}, "libjemalloc.so.2") is None
