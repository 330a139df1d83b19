"""The files of a recipe: a measured variant, as something to deploy."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from benchlab.catalog.options.durability import risks
from benchlab.core.errors import LabError
from benchlab.core.options import by_variable, lines
from benchlab.host.proof.option_values import number
from benchlab.host.records.job import Start
from benchlab.matrix.axes import POOL_OPTIONS
from benchlab.matrix.schema import Matrix
from benchlab.plan.cell_phrases import listed
from benchlab.plan.deployment.deployment import Deployment
from benchlab.plan.deployment.own_file import OwnFile
from benchlab.plan.my_cnf.my_cnf import cnf_value
from benchlab.report.recipe.diff import cnf_line, diff, to_edit
from benchlab.report.recipe.evidence import Choice
from benchlab.report.recipe.playbooks import proof, variables
from benchlab.report.recipe.server import for_production
from benchlab.report.recipe.service import drop_in, sysctl
from benchlab.report.recipe.text import comment, section
from benchlab.report.rerun import NO_LOGIN, commit_of, has_login, sql_files
from benchlab.results.model import Measurement, Study
from benchlab.stats.ranking.limits import pool_over_limit

FILES = ("my.cnf", "my.cnf.diff", "override.conf", "sysctl.conf", "vars.yml", "verify.yml")
MARK = "# Written by `benchlab recipe`"
_MYSQLD_SAFE_FOLDERS = ("/usr/lib", "/usr/lib64", "/usr/lib/i386-linux-gnu", "/usr/lib/x86_64-linux-gnu")
_HOST_FACTS = {
    "os_name": "{}",
    "cpu_model": "{}",
    "cpu_count": "{} CPUs",
    "thp": "transparent huge pages {}",
    "swappiness": "swappiness {}",
    "governor": "the governor {}",
}


@dataclass(frozen=True)
class Recipe:
    files: dict[str, str]  # the text, by name
    warnings: list[str]


def recipe(study: Study, choice: Choice) -> Recipe:
    """From the stored job of the variant's last start that was ok."""
    m = max((m for cell in choice.cells for m in cell.ok if m.proven), key=lambda m: m.began or 0)
    start, matrix = m.details.start(), study.matrix
    assert start and matrix
    if start.server.running:
        given = "".join(f"\n  {name} = {value or 'ON'}" for name, value in lines(start.server.options))
        advice = f" Put these under [mysqld] in its own my.cnf:{given}" if given else ""
        raise LabError(f"the lab did not install {m.labels['build']}, so it has no files to deploy.{advice}")
    if m.labels["build"] not in matrix.builds or m.labels["allocator"] not in matrix.allocator_names:
        raise LabError(f"the study's matrix no longer defines the software of {choice.title}; put it back")
    if "config" in start.axes and start.axes["config"] not in matrix.configs:
        raise LabError(f"the study's matrix no longer defines the config of {choice.title}; put it back")
    production = for_production(study, m, start)
    wanted, own = production.server, production.own_file
    differences = _differences(wanted)
    risky = _risks(wanted, start, m)
    cautions = [*production.cautions, *([*_over_limit(wanted, start, choice), *to_edit(own)] if own else [])]
    if m.migrated:
        cautions.append(f"It was measured after {m.migrated['file']}, so run that on your data too.")
    facts = study.facts.get(m.host, {})
    host = ", ".join(
        form.format(facts.get(key)) for key, form in _HOST_FACTS.items() if facts.get(key) is not None
    )
    head = f"{MARK}.\n" + comment(
        *risky,
        f"This is the variant {choice.title} of the study {study.name}.",
        f"It ran as version {m.notes['server_version']} with {_allocator(start)}, on {m.host} ({host}).",
    )
    parts = (cautions, choice.evidence, [*differences, *_inputs(matrix, start, choice)])
    evidence = head + "".join("#\n" + comment(*sentences) for sentences in parts if sentences)
    files = {
        "my.cnf": evidence + _my_cnf(start, wanted, own),
        **({"my.cnf.diff": head + diff(own.path, own.changes)} if own else {}),
        "override.conf": head + drop_in(start, wanted, m, matrix.builds[m.labels["build"]].flavor),
        **({"sysctl.conf": head + sysctl(wanted)} if wanted.huge_pages else {}),
        "vars.yml": evidence + variables(matrix, m, start, wanted),
        "verify.yml": head + proof(m, start, wanted, own.rewritten if own else []),
    }
    copy = f"Copy {wanted.copy_from} from {m.host} to {wanted.library} on the server, for override.conf."
    turned_off = differences[:1] if wanted.turned_off else []
    no_login = has_login(matrix.builds[m.labels["build"]], matrix.allocator(m.labels["allocator"]))
    warnings = [*risky, *choice.warnings, *cautions, *turned_off]
    return Recipe(files, [*warnings, *[copy] * bool(wanted.copy_from), *[f"vars.yml: {NO_LOGIN}"] * no_login])


def _risks(wanted: Deployment, start: Start, m: Measurement) -> list[str]:
    """Of what is deployed. MariaDB does not sync its binary log unless it is told to."""
    shown, set_by_anyone = m.details.server_variables(), by_variable(start.server.options)
    is_default = shown.get("log_bin") == "ON" and "sync_binlog" not in set_by_anyone
    defaults = {name: shown[name] for name in ("sync_binlog",) if is_default and name in shown}
    return [f"Committed data is at risk: {risk}." for risk in risks(wanted.options, defaults)]


def _over_limit(wanted: Deployment, start: Start, choice: Choice) -> list[str]:
    pool = number(by_variable(wanted.options).get(POOL_OPTIONS[start.server.engine], ""))
    fault = pool_over_limit(pool or 0, choice.limits)
    return [f"In production, {fault}."] if fault else []


def _inputs(matrix: Matrix, start: Start, choice: Choice) -> list[str]:
    used = {("workloads", cell.axes["workload"]) for cell in choice.cells}
    used.add(("configs", start.axes.get("config", "")))
    files = (file for (section, name, _), file in sql_files(matrix).items() if (section, name) in used)
    return [
        *([f"The server was built from the commit {commit}."] if (commit := commit_of(start)) else []),
        *dict.fromkeys(f"{file.path} had the SHA-256 {file.sha256}." for file in files),
    ]


def _allocator(start: Start) -> str:
    allocator = start.server.allocator
    return " ".join(filter(None, (allocator["library"], allocator.get("version"))))


def _differences(wanted: Deployment) -> list[str]:
    sentences = []
    if wanted.turned_off:
        sentences.append(
            f"The lab turned off {listed(wanted.turned_off)} while it measured. This recipe leaves each at "
            "the server's default, so the figures do not include the cost of any that is then on."
        )
    if wanted.set_by_the_lab:
        values = [
            name if value is None else f"{name} to {value}" for name, value in lines(wanted.set_by_the_lab)
        ]
        sentences.append(
            f"For its own load, the lab set {listed(values, len(values))}. "
            "This recipe does not, so set what your load needs."
        )
    return sentences


def _my_cnf(start: Start, wanted: Deployment, own: OwnFile | None) -> str:
    notes = ["It has no paths, ports or accounts, so read it after your server's own settings."]
    rewritten = own.rewritten if own else []
    if own:
        notes.append(
            f"These are the options of {own.path}, with the changes in my.cnf.diff. Keep your own lines for "
            f"{listed([*rewritten, 'what the lab set aside'], len(rewritten) + 1)}, which the report lists."
        )
    if start.server.engine == "rocksdb":
        notes.append(
            "The lab runs MyRocks with READ-COMMITTED and latin1_bin unless the matrix says otherwise."
        )
    options = (cnf_line(name, value) for name, value in lines(wanted.options) if name not in rewritten)
    text = comment(*notes) + section("mysqld", options)
    if wanted.library:
        notes = ["systemd does not read this group. override.conf preloads the library there."]
        if str(PurePosixPath(wanted.library).parent) not in _MYSQLD_SAFE_FOLDERS:
            notes.append("MySQL's mysqld_safe refuses this folder. For it, move the library to /usr/lib.")
        if wanted.environment:
            notes.append(f"Start mysqld_safe with {listed(wanted.environment)} as in override.conf.")
        preload = f"malloc-lib = {cnf_value(wanted.library)}"
        text += section("mysqld_safe", [*comment(*notes).splitlines(), preload])
    return text
