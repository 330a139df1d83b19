"""Reading a matrix: people's spellings, and mistakes with their lines."""

import json
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchlab.core import units
from benchlab.core.errors import BadInputError
from benchlab.matrix.schema import Matrix
from benchlab.plan.load import load_plan

BUILDS = 'builds:\n  m: {flavor: mysql, version: "8.4.2", source: conda}\n'


@pytest.fixture
def load(tmp_path):
    def from_text(text, *assignments, builds=BUILDS):
        (tmp_path / "m.yml").write_text(builds + dedent(text))
        return load_plan(str(tmp_path / "m.yml"), assignments)

    return from_text


@pytest.mark.parametrize(
    ("read", "written", "value"),
    [
        (units.count, "5M", 5_000_000),
        (units.count, "5_000_000", 5_000_000),
        (units.count, "1.5k", 1500),
        (units.count, "010", 10),
        (units.size, "128M", 134_217_728),
        (units.size, "56GiB", 56 * 2**30),
        (units.size, "1.5 gb", 1536 * 2**20),
        (units.seconds, "90", 90),
        (units.seconds, "1.5m", 90),
        (units.seconds, "2h", 7200),
        (units.share, "2%", 0.02),
        (units.switch, "OFF", False),
    ],
)
def test_spellings(read, written, value):
    assert read(written) == value


@pytest.mark.parametrize(
    ("read", "written"),
    [
        (units.count, "5.000"),
        (units.count, "5,000"),
        (units.count, "-1"),
        (units.seconds, "0.5"),
        (units.share, "2"),
    ],
)
def test_doubtful_numbers_are_refused(read, written):
    with pytest.raises(ValueError, match=written):
        read(written)


@given(st.integers(0, 2**50))
def test_a_size_reads_back_from_its_text(amount):
    assert units.size(units.size_text(amount)) == amount


def test_only_builds_are_required(load):
    plan = load("")
    assert plan.matrix.name == "m"
    assert [cell["allocator"] for cell in plan.cells] == ["glibc"]


def test_yaml_does_not_reinterpret_values(load):
    builds = "builds:\n  8.10: {flavor: mysql, version: 8.10, source: conda}\n"
    plan = load(
        "axes: {thread_pool_size: [OFF, 2], build: 8.10}\nmysqld: {long_query_time: 0.10}", builds=builds
    )
    assert plan.matrix.builds["8.10"].version == "8.10"
    assert plan.values("thread_pool_size") == ["off", "2"]
    assert plan.matrix.mysqld == {"long_query_time": "0.10"}


def test_options_as_people_write_them(load):
    text = "mysqld: {Innodb-Log-File-Size: 1GiB, sync_binlog: 1_000, "
    text += "general-log: no, skip-log-bin: , mode: 'NO'}"
    assert load(text).matrix.mysqld == {
        "innodb_log_file_size": "1G",
        "sync_binlog": "1000",
        "general_log": "OFF",
        "skip_log_bin": None,
        "mode": "NO",
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(tmp_path, load, encoding):
    text = "name: größe\naxes:\n  threads: [1, 8]\n"
    (tmp_path / "w.yml").write_text(BUILDS + text, encoding=encoding, newline="\r\n")
    assert load_plan(str(tmp_path / "w.yml")).matrix == load(text).matrix


def test_anchors_and_merges(load):
    builds = (
        "builds:\n  a: &a {flavor: mysql, version: 8.0.33, source: conda}\n  b: {<<: *a, version: 8.4.2}\n"
    )
    assert [(b.source, b.version) for b in load("", builds=builds).matrix.builds.values()] == [
        ("conda", "8.0.33"),
        ("conda", "8.4.2"),
    ]


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("durration: 5", 3, "did you mean 'duration'"),
        ("dataset:\n  tables: 1\n  row: 5", 5, "did you mean 'rows'"),
        ("axes:\n  alocator: glibc", 4, "did you mean 'allocator'"),
        ("axes:\n  allocator:\n    - glibc\n    - jemaloc", 6, "did you mean 'jemalloc'"),
        ("axes:\n  workload: read-olny", 4, "did you mean 'read-only'"),
        ("axes:\n  build: [n]", 4, "unknown build 'n'"),
        ("axes:\n  threads: [1, 0]", 4, "use 1 to"),
        ("axes:\n  threads: []", 4, "has no values"),
        ("axes:\n  threads: [8, 8]", 4, "listed twice"),
        ("axes:\n  buffer_pool: 56", 4, "give a unit"),
        ("exclude:\n  - {allocator: glibc}", 3, "the rules exclude every cell"),
        ("baseline:\n  allocator: jemalloc", 4, "not in the matrix; choose from glibc"),
        ("rounds: 1\nrounds: 2", 4, "repeated"),
        ("rounds: 0", 3, "use 1 to"),
        ("rounds: {min: 2, max: 5}", 3, "precision"),
        ("rounds:", 3, "has no value"),
        ("duration: 5\nevents: 5", 4, "not both"),
        ("axes:\n\tthreads: 1", 4, "not tabs"),
        ("axes: {threads: [1, 2}", 3, "broken YAML"),
        ("name: !!python/name:os.system x", 3, "tags"),
        ("mysqld:\n  sync-binlog: 0\n  sync_binlog: 1", 5, "repeats"),
        ("mysqld:\n  datadir: /var/lib/mysql", 4, "cannot be set"),
        ("mysqld:\n  malloc-lib: /x.so", 4, "`allocator` axis"),
        ("mysqld:\n  log_bin: off", 4, "would turn the binary log on"),
        ('mysqld:\n  init_connect: "a\\n[client]"', 4, "line break"),
        (
            "configs:\n  c: {buffer_pool: 1G}\naxes:\n  buffer_pool: 2G",
            6,
            "the config 'c' sets buffer_pool too",
        ),
        ("configs:\n  c: {build: m}\nbaseline: {build: m}", 5, "{config: NAME}"),
        ("axes:\n  buffer_pool: 1G\n  mysqld.innodb_buffer_pool_size: 2G", 5, "sets this option too"),
        ("allocators:\n  a: {library: jemalloc, source: path}", 4, "needs `path`"),
        ("allocators:\n  a: {library: glibc, env: {LD_PRELOAD: /x.so}}", 4, "LD_PRELOAD"),
        ("mysqld:\n  sync_binlog: 0\n  defaults-extra-file: /etc/my.cnf", 5, "does not belong in a my.cnf"),
        ("configs:\n  c:\n    mysqld: {no-defaults: }", 5, "does not belong in a my.cnf"),
        ("axes:\n  mysqld.defaults-file: [a, b]", 4, "does not belong in a my.cnf"),
        ("mysqld:\n  sync_binlog: [0, 1]", 4, "make it the axis mysqld.sync_binlog"),
        ("workloads:\n  w:\n    script: gone.lua", 5, "gone.lua: No such file"),
        ("workloads:\n  w:\n    script: w.lua\n    options: {num_threads: 1}", 6, "the lab sets sysbench's"),
        ("workloads:\n  w: {script: ~nobody-here/w.lua}", 4, "No such file"),
        ('axes:\n  mysqld.log_bin: ["false", "true"]', 4, "would turn the binary log on"),
        ("mysqld:\n  log_bin: /var/log/binlog", 4, "takes no path"),
        ("rounds:\N{NO-BREAK SPACE}2\nseed: 1", 4, "Line 3 has a no-break space"),
        ("dataset: {loaded_by: old}", 3, "unknown build 'old'"),
    ],
)
def test_a_mistake_names_its_file_its_line_and_the_mend(load, text, line, said):
    with pytest.raises(BadInputError) as refusal:
        load(text)
    assert f"m.yml:{line}: " in str(refusal.value)
    assert said in str(refusal.value)


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        pytest.param(BOMB, "aliases", id="alias bomb"),
        pytest.param("a: &a [*a]", "aliases", id="cycle"),
        pytest.param("a: " + "[" * 500 + "]" * 500, "nested", id="nesting"),
        pytest.param("#" * 1_000_001, "1 MB", id="size"),
        pytest.param(
            "axes:\n" + "".join(f"  mysqld.o{n}: [1, 2, 3, 4]\n" for n in range(30)), "100,000", id="cells"
        ),
    ],
)
def test_input_past_a_limit(load, text, said):
    with pytest.raises(BadInputError, match=said):
        load(text)


def test_set_overrides_keys_that_hold_dots(load):
    builds = 'builds:\n  my-8.4: {flavor: mysql, version: "8.4.2", source: conda}\n'
    assignments = ("builds.my-8.4.version=8.4.0", "axes.mysqld.sync_binlog=[0,1]", "dataset.rows=1k")
    matrix = load("", *assignments, builds=builds).matrix
    assert matrix.builds["my-8.4"].version == "8.4.0"
    assert matrix.axes == {"mysqld.sync_binlog": ["0", "1"]}
    assert matrix.dataset.rows == 1000


def test_a_mistake_in_set_is_blamed_on_set(load):
    with pytest.raises(BadInputError, match=r"--set axes.threads=\[0\]: axes.threads"):
        load("axes: {threads: [1]}", "axes.threads=[0]")


def test_a_resolved_matrix_reads_back_the_same(tmp_path, load):
    (tmp_path / "w.lua").write_text("function prepare() end\nfunction event() end\n")
    matrix = load("""
        allocators: {j: {library: jemalloc, version: 5.3.0, source: conda, env: {MALLOC_CONF: "narenas:1"}}}
        workloads: {w: {script: w.lua, options: {batch: 10}}}
        configs: {c: {large_pages: yes, mysqld: {skip-log-bin: }}}
        axes: {allocator: [glibc, j], workload: [w, microbenchmarks], cpus: ["0-3", 2]}
        warmup: {events: 5k}
        rounds: {min: 2, max: 9, precision: 0.001%}
    """).matrix
    assert matrix.workloads["w"].files == {"w.lua": "function prepare() end\nfunction event() end\n"}
    assert Matrix.model_validate_json(matrix.model_dump_json()) == matrix
    (tmp_path / "w.lua").unlink()
    assert load(matrix.model_dump_json(), builds="").matrix == matrix


VALUES = st.recursive(
    st.sampled_from([None, True, 0, -1, 2.5, "", "m", "off", "{{ x }}", "1M"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["m", "threads", "build", "min", "mysqld", "library", "script"]), inner
        )
    ),
    max_leaves=5,
)


@given(st.sampled_from(sorted(Matrix.model_fields)), VALUES)
def test_any_value_gives_a_plan_or_a_message(key, value):
    try:
        assert load_plan("demo", [f"{key}={json.dumps(value)}"]).cells
    except BadInputError as refusal:
        assert "demo.yml:" in str(refusal) or "--set" in str(refusal)
