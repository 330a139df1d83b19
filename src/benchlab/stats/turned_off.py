"""What the lab's own options (catalog/servers.py) keep off, and a production server may well have on."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from benchlab.core.option_names import variable_name
from benchlab.plan.same_server import options_in
from benchlab.results.model import Measurement

Variables = Mapping[str, str]


@dataclass(frozen=True)
class Feature:
    name: str
    options: str  # a user who sets one of these has chosen
    is_off: Callable[[Variables], bool]
    section: str  # of the matrix
    switch: str
    hides: str = ""


def _lacks_x_plugin(variables: Variables) -> bool:
    version = variables.get("version", "")
    major = re.match(r"\d+", version)
    is_mysql_8 = bool(major and int(major[0]) >= 8) and "mariadb" not in version.lower()
    return is_mysql_8 and "mysqlx_port" not in variables


FEATURES = (
    Feature(
        "the binary log",
        "log_bin",
        lambda variables: variables.get("log_bin") == "OFF",
        "mysqld",
        "log_bin: binlog",
        hides="a change in GTID defaults",
    ),
    Feature(
        "TLS",
        "ssl|tls_version",
        lambda variables: variables.get("have_ssl") == "DISABLED" or variables.get("tls_version") == "",
        "client",
        "tls: true",
    ),
    Feature("the X plugin", "mysqlx", _lacks_x_plugin, "mysqld", "mysqlx: ON"),
)


def by_the_lab(m: Measurement, variables: Variables) -> list[Feature]:
    chosen = [variable_name(option) for option in options_in(m.labels, m.meaning)]
    return [
        feature
        for feature in FEATURES
        if feature.is_off(variables) and not any(re.fullmatch(feature.options, name) for name in chosen)
    ]
