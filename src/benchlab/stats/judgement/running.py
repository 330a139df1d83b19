"""A server that the lab did not start can change under a study, and keeps its luck from round to round."""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise

from benchlab.host.proof.options import variables_for
from benchlab.host.records.instance import ExpectedOption
from benchlab.host.running.partners import with_partners
from benchlab.plan.cell_phrases import listed
from benchlab.plan.warnings.same_server import IDENTITY
from benchlab.stats.cells import Cell
from benchlab.stats.pairing import Void

# These move by themselves.
_PROGRESS = re.compile(
    r"gtid_(owned|slave_pos|seq_no)|wsrep_(start_position|gtid_\w+)|(error|warning)_count|system_time_zone"
)


def changed_settings(
    before: Mapping[str, str], after: Mapping[str, str], own: Iterable[ExpectedOption] = ()
) -> str:
    """Empty if there are none."""
    set_by_the_lab = with_partners((name for each in own for name in variables_for(each.name)), before)
    names = (name for name in sorted(before.keys() & after.keys()) if before[name] != after[name])
    changes = [
        f"{name} was {before[name] or 'empty'}, and is {after[name] or 'empty'}"
        for name in names
        if name not in set_by_the_lab and not IDENTITY.fullmatch(name) and not _PROGRESS.fullmatch(name)
    ]
    return listed(changes, 3, "; ", "; ") if changes else ""


def changed_between_rounds(cell: Cell) -> Void | None:
    for earlier, later in pairwise(m for m in cell.ok if m.life):
        if earlier.host != later.host:
            continue
        if earlier.life and later.life and earlier.life["server"] != later.life["server"]:
            return Void("another server took the place of the first between rounds, as in a failover")
        if changes := changed_settings(earlier.details.server_variables(), later.details.server_variables()):
            return Void(f"the server's settings changed between rounds ({changes})")
    return None
