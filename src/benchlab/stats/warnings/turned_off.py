"""What the lab's own options (catalog/servers.py) turn off, and a production server may well have on."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from benchlab.core.option_names import variable_name
from benchlab.plan.warnings.same_server import options_in
from benchlab.results.model import Measurement

Variables = Mapping[str, str]
Version = tuple[int, int]


@dataclass(frozen=True)
class Feature:
    name: str
    options: str  # a user who sets one of these has chosen
    is_off: Callable[[Variables], bool]
    section: str  # of the matrix
    switch: str
    # The versions from which it is on by default. In an earlier one, the lab changed nothing.
    mysql_since: Version
    mariadb_since: Version | None = None
    variables: str = ""  # those that its being off changes, or takes away
    hides: str = ""

    def is_on_by_default(self, version: str) -> bool:
        since = self.mariadb_since if "mariadb" in version.lower() else self.mysql_since
        return since is not None and tuple(map(int, re.findall(r"\d+", version)[:2])) >= since


FEATURES = (
    Feature(
        "the binary log",
        "log_bin",
        lambda variables: variables.get("log_bin") == "OFF",
        "mysqld",
        "log_bin: binlog",
        mysql_since=(8, 0),
        variables=r"log_bin(_basename|_index)?",
        hides="a change in GTID defaults",
    ),
    Feature(
        "TLS",
        "ssl|tls_version",
        lambda variables: variables.get("have_ssl") == "DISABLED" or variables.get("tls_version") == "",
        "client",
        "tls: true",
        mysql_since=(5, 7),
        mariadb_since=(11, 4),
        variables=r"have_(open)?ssl|tls_version|ssl_(ca|cert|key)",
    ),
    Feature(
        "the X plugin",
        "mysqlx",
        lambda variables: "mysqlx_port" not in variables,
        "mysqld",
        "mysqlx: ON",
        mysql_since=(8, 0),
        variables=r"mysqlx_\w+",
    ),
)


def by_the_lab(m: Measurement, variables: Variables) -> list[Feature]:
    chosen = [variable_name(option) for option in options_in(m.labels, m.meaning)]
    return [
        feature
        for feature in FEATURES
        if not m.life
        and feature.is_on_by_default(variables.get("version", ""))
        and feature.is_off(variables)
        and not any(re.fullmatch(feature.options, name) for name in chosen)
    ]
