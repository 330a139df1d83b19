"""Users' Lua as they lay it out and hook it, and scripts whose figures are not what they seem."""

import pytest

from tests.support.lab import MARIADB

CONNECT = "function thread_init() con = sysbench.sql.driver():connect() end\n"
SELECT = CONNECT + "function event() con:query('SELECT 1') end\n"
NO_INDEX = """assert(tonumber((con:query_row("SELECT COUNT(*) FROM information_schema.statistics "
    .. "WHERE table_schema = 'sbtest' AND index_name = 'leaked'"))) == 0, "the index leaked")"""
FILES = {
    # Laid out as sysbench-tpcc is: `prepare` is a parallel command in an included file.
    "shop/shop.lua": f"""require("lib.shop"); require("flat"); dofile("../common/limits.lua")
        {CONNECT}
        function event()
           assert(sysbench.opt.report_csv and FLAT and LIMIT == 7)
           assert(con:query_row("SELECT marker FROM sbtest1") == "mine", "this is the stock table")
           assert(tonumber((con:query_row("SELECT COUNT(*) FROM loaders"))) == 2, "one thread loaded it")
        end""",
    "shop/lib/shop.lua": """sysbench.cmdline.options = {report_csv = {"Of its own", false}}
        local function load()
           local con = sysbench.sql.driver():connect()
           con:query("CREATE TABLE IF NOT EXISTS loaders (id INT PRIMARY KEY)")
           con:query("INSERT INTO loaders VALUES (" .. sysbench.tid .. ")")
           if sysbench.tid == 0 then
              con:query("CREATE TABLE sbtest1 AS SELECT 'mine' AS marker")
              con:query("CREATE TABLE sessions ENGINE=MEMORY AS SELECT 1 AS id")
           end
        end
        sysbench.cmdline.commands = {prepare = {load, sysbench.cmdline.PARALLEL_COMMAND}}""",
    "shop/lib/flat.lua": "FLAT = true",
    "common/limits.lua": "LIMIT = 7",
    # Only looks as if it had one.
    "commented.lua": f"--[[\nfunction prepare() end\n]]\n{CONNECT}"
    + "function event() con:query('SELECT c FROM sbtest2 WHERE id = 1') end",
    "stock.lua": "require('oltp_point_select')",
    "indexer.lua": CONNECT
    + """sysbench.cmdline.options = {unused = {"Without options there is no sysbench.opt", 1}}
        function event()
           -- The warm-up is counted in events.
           if sysbench.opt.events > 0 then con:query("CREATE INDEX IF NOT EXISTS leaked ON sbtest1 (pad)") end
           con:query("SELECT 1")
        end""",
    "finder.lua": f"{CONNECT} function event() {NO_INDEX} end",
    "idle.lua": CONNECT + "function event() if not sent then sent = con:query('SELECT 1') end end",
    "quitter.lua": SELECT + "local work = event; function event() work(); return sysbench.tid > 0 end",
    "boaster.lua": SELECT
    + """local ffi = require("ffi")
        ffi.cdef("void sb_counter_inc(int, sb_counter_type);")
        function event()
           con:query('SELECT 1')
           for _ = 1, 9 do ffi.C.sb_counter_inc(sysbench.tid, ffi.C.SB_CNT_READ) end
        end""",
    "forgetful.lua": "require('left_at_home')",
}
WORKLOADS = {
    "shop": {
        "script": "shop/shop.lua",
        "include": ["shop/lib", "common/limits.lua"],
        "options": {"report_csv": "on"},
        "writes": False,
    },
    **{name.removesuffix(".lua"): {"script": name, "writes": False} for name in FILES if "/" not in name},
}
WORKLOADS["stock"]["options"] = {"table_size": 100}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture(scope="module")
def study(lab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scripts")
    write(folder, FILES)
    matrix = {
        "builds": {"maria": MARIADB},
        "workloads": WORKLOADS,
        "axes": {"workload": list(WORKLOADS), "threads": 2},
        "warmup": {"events": 10},
    }
    run = lab.run(folder, matrix)
    assert len(run.measurements) == len(WORKLOADS), run.output
    return {m.cell["workload"]: m for m in run.measurements}


@pytest.mark.parametrize("workload", ["shop", "commented", "stock", "indexer", "finder"])
def test_a_script_gets_its_own_files_schema_and_clean_data(study, workload):
    assert study[workload].status == "ok", study[workload].reason


def test_only_a_script_with_a_prepare_of_its_own_gets_a_schema(study):
    assert {name for name, m in study.items() if f"workloads.{name}.prepare" in m.meaning} == {"shop"}


def test_a_schema_may_mix_engines(study):
    proof = {check["subject"]: check["got"] for check in study["shop"].details.proof()}
    assert proof["table engine"] == "innodb in 2, memory in 1 of the tables"
    assert [d.text[-8:] for d in study["shop"].warnings if d.kind == "emptied table"] == ["sessions"]


@pytest.mark.parametrize(
    ("workload", "status", "said"),
    [
        ("idle", "invalid", "the script sent almost no SQL: 2 queries in "),
        ("quitter", "invalid", "1 of sysbench's 2 threads ended before the run did"),
        ("boaster", "invalid", "queries, but the server got"),
        ("forgetful", "failed", "list that file under the workload's `include`"),
    ],
)
def test_figures_that_are_not_the_servers_are_no_result(study, workload, status, said):
    assert (study[workload].status, "qps" in study[workload].metrics) == (status, False)
    assert said in study[workload].reason


def test_an_honest_script_draws_no_warning_about_its_counts(study):
    kinds = {doubt.kind for name in ("shop", "stock", "finder") for doubt in study[name].warnings}
    assert not kinds & {"little sql", "other sql"}


def test_memory_is_recorded_for_each_numa_node(study):
    assert sum(study["stock"].memory_by_node.values()) == pytest.approx(
        study["stock"].metrics["rss_peak_bytes"], rel=0.1
    )


@pytest.mark.slow
def test_a_write_in_the_warm_up_reaches_no_later_start(lab, tmp_path):
    write(tmp_path, FILES)
    workloads = {name: WORKLOADS[name] for name in ("finder", "indexer")}
    matrix = {
        "builds": {"maria": MARIADB},
        "workloads": workloads,
        "axes": {"workload": list(workloads), "threads": 1},
        "warmup": {"events": 10},
        "rounds": 2,
    }
    run = lab.run(tmp_path, matrix)
    assert [row["status"] for row in run.rows] == ["ok"] * 4, run.output


@pytest.mark.slow
def test_a_script_that_replaces_sysbenchs_reports_is_neither_idle_nor_unread(lab, tmp_path):
    slow = CONNECT + "function event() io.write('.'); con:query('SELECT SLEEP(0.1)') end\n"
    hooks = "sysbench.hooks.report_intermediate = sysbench.report_{0}\n"
    hooks += "sysbench.hooks.report_cumulative = sysbench.report_{0}"
    write(tmp_path, {f"{form}.lua": slow + hooks.format(form) for form in ("csv", "json")})
    matrix = {
        "builds": {"maria": MARIADB},
        "workloads": {form: {"script": f"{form}.lua", "writes": False} for form in ("csv", "json")},
        "axes": {"workload": ["csv", "json"], "threads": 1},
        "duration": None,
        "events": 80,
        "grace": 6,
    }
    run = lab.run(tmp_path, matrix)
    assert [row["status"] for row in run.rows] == ["ok", "ok"], run.output
    assert all(len(m.details.series()["tps"]) >= 7 for m in run.measurements)
