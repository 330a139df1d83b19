"""The files of a recipe: a measured variant, as something to deploy."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass

from benchlab.core.errors import LabError
from benchlab.core.option_names import PLUGIN_LISTS, is_negated, variable_name
from benchlab.core.options import by_variable, lines
from benchlab.host.job import Start
from benchlab.matrix.schema import Matrix
from benchlab.matrix.software import Build
from benchlab.plan.deployment import Deployment, deployment
from benchlab.plan.my_cnf import cnf_value
from benchlab.plan.systemd import unit_path, unit_word
from benchlab.plan.which import listed
from benchlab.report import yaml_text
from benchlab.report.recipe_evidence import Choice
from benchlab.report.rerun import pinned
from benchlab.report.sections import printable
from benchlab.results.model import Measurement, Study

FILES = ("my.cnf", "override.conf", "sysctl.conf", "vars.yml")
MARK = "# Written by `benchlab recipe`"
_WIDTH = 100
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


def _comment(*sentences: str) -> str:
    wrapped = (
        line
        for text in sentences
        for line in textwrap.wrap(
            printable(text),
            _WIDTH,
            subsequent_indent="  " if text.startswith("- ") else "",
            break_long_words=False,
            break_on_hyphens=False,
        )
    )
    # An old systemd would join the next line to a comment that ends in a backslash.
    return "".join("# " + line.rstrip("\\") + "\n" for line in wrapped)


def _settings(section: str, settings: Iterable[str]) -> str:
    return f"\n[{section}]\n" + "".join(f"{line}\n" for line in settings)


def recipe(study: Study, choice: Choice) -> Recipe:
    """From the stored job of the variant's last start that was ok."""
    m = max((m for cell in choice.cells for m in cell.ok if m.proven), key=lambda m: m.began or 0)
    start, matrix = m.details.start(), study.matrix
    assert start and matrix
    if m.labels["build"] not in matrix.builds or m.labels["allocator"] not in matrix.allocator_names:
        raise LabError(f"the study's matrix no longer defines the software of {choice.title}; put it back")
    wanted = deployment(start, matrix.builds[m.labels["build"]].flavor)
    differences, rewritten = _differences(wanted), _rewritten(start, wanted)
    facts = study.facts.get(m.host, {})
    host = ", ".join(
        form.format(facts.get(key)) for key, form in _HOST_FACTS.items() if facts.get(key) is not None
    )
    head = f"{MARK}.\n" + _comment(
        f"This is the variant {choice.title} of the study {study.name}.",
        f"It ran as version {m.notes['server_version']} with {_allocator(start)}, on {m.host} ({host}).",
    )
    evidence = head + "#\n" + _comment(*choice.evidence) + "#\n" + _comment(*differences, *rewritten)
    files = {
        "my.cnf": evidence + _my_cnf(start, wanted),
        "override.conf": head + _drop_in(start, wanted),
        **({"sysctl.conf": head + _sysctl(wanted)} if wanted.huge_pages else {}),
        "vars.yml": evidence + _variables(matrix, m, wanted),
    }
    copy = f"Copy {wanted.copy_from} from {m.host} to {wanted.library} on the server, for override.conf."
    turned_off = differences[:1] if wanted.turned_off else []
    return Recipe(files, [*choice.warnings, *turned_off, *rewritten, *([copy] if wanted.copy_from else [])])


def _rewritten(start: Start, wanted: Deployment) -> list[str]:
    """Read after the user's own file, these would rename its binary log or unload a plugin."""
    names = [
        name
        for name in wanted.options
        if variable_name(name) in ("log_bin", *PLUGIN_LISTS)
        and not is_negated(name)
        and f"my_cnf.{name}" in start.meaning
    ]
    advice = "The lab may have rewritten {0} of your my.cnf. Where you have that file, keep your own {0}."
    return [advice.format(name) for name in names]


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


def _my_cnf(start: Start, wanted: Deployment) -> str:
    notes = [
        "It has none of the lab's paths, ports or accounts, so read it after your server's own settings."
    ]
    if any(key.startswith("my_cnf") for key in start.meaning):
        notes.append(
            "What the lab set aside of your my.cnf is not here either; the report lists those lines."
        )
    if dropped := start.meaning.get("my_cnf_dropped"):
        notes.append(f"This version does not know {dropped}, so remove each from your own file.")
    if start.server.engine == "rocksdb":
        notes.append(
            "The lab runs MyRocks with READ-COMMITTED and latin1_bin unless the matrix says otherwise."
        )
    options = (
        name if value is None else f"{name} = {cnf_value(value)}" for name, value in lines(wanted.options)
    )
    text = _comment(*notes) + _settings("mysqld", options)
    if wanted.library:
        note = "# systemd does not read this group. override.conf preloads the library there."
        text += _settings("mysqld_safe", [note, f"malloc-lib = {cnf_value(wanted.library)}"])
    return text


def _drop_in(start: Start, wanted: Deployment) -> str:
    text = _comment(
        "my.cnf has the evidence. Put this in /etc/systemd/system/SERVICE.service.d/, "
        "run `systemctl daemon-reload`, and restart the service."
    )
    environment = wanted.environment | ({"LD_PRELOAD": wanted.library} if wanted.library else {})
    service = [f"Environment={unit_word(f'{name}={value}')}" for name, value in environment.items()]
    if wanted.cpus:
        service += ["# These are the CPUs of the host that was measured.", "CPUAffinity="]
        service.append(f"CPUAffinity={' '.join(map(str, wanted.cpus))}")
    if wanted.huge_pages:
        service.append("LimitMEMLOCK=infinity")
    if (files := by_variable(wanted.options).get("open_files_limit", "")).isdecimal() and int(files):
        service.append(f"LimitNOFILE={files}")
    if wanted.library:
        note = "# Without its library, mysqld would start all the same, on glibc's allocator."
        checksum = f"# The one that was measured has the SHA-256 {start.server.allocator['sha256']}."
        text += _settings("Unit", [note, checksum, f"AssertPathExists={unit_path(wanted.library)}"])
    return text + _settings("Service", service or ["# This variant needs nothing here."])


def _sysctl(wanted: Deployment) -> str:
    notes = _comment(
        "Put this in /etc/sysctl.d/. The pages are for this server alone, so add any that others need. "
        "A server that takes them through shmget, such as MySQL 5.7, also needs vm.hugetlb_shm_group "
        "to be the id of its group."
    )
    return f"{notes}\nvm.nr_hugepages = {wanted.huge_pages}\n"


def _variables(matrix: Matrix, m: Measurement, wanted: Deployment) -> str:
    build, allocator = m.labels["build"], m.labels["allocator"]
    entry = pinned(matrix.builds[build], [m.notes["server_version"]])
    library = pinned(matrix.allocator(allocator), [m.notes.get("allocator_version", "")])
    variables = {
        "mysql_build_builds": {
            build: entry.model_dump(include=Build.model_fields.keys() - {"mysqld"}, exclude_defaults=True)
        },
        "allocator_libraries": {allocator: library.model_dump(exclude_defaults=True)},
        "mysql_server_build": build,
        "mysql_server_allocator": allocator,
        "mysql_server_options": wanted.options,
        "mysql_server_cpus": m.labels["cpus"],
    }
    notes = [
        "These are for the roles mysql_build, allocator and mysql_server of benchlab.mysql, in that order."
    ]
    if wanted.huge_pages:
        notes.append("The roles reserve no huge pages, so apply sysctl.conf first.")
    return _comment(*notes) + "---\n" + yaml_text.for_ansible(variables)
