"""Narrows a side's settings down to those that may account for the gap. It confirms nothing."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from benchlab.stats.shares import Interval
from benchlab.study.search.side import Contrast, Moved, Side, effect, named_in

# A setting with a smaller share of the gap is not looked for.
LEAST_SHARE = 0.1
# A half is given up once it cannot hold this much.
_MOST_GIVEN_UP = 0.25
# With less noise than this, one round tells a half that holds that much from one that holds nothing.
QUIET = (_MOST_GIVEN_UP - LEAST_SHARE) / 2
# A wrong turn costs only time, since every cause is confirmed afterwards.
_ALPHA = 0.2
# A partner joins a cause by name, so it needs more.
_PARTNER_ALPHA = 0.01
# Three groups make at most ten variants, which can all be up together in slices.
_GROUPS_PER_STEP = 3
_MOST_ORDERS = 3
_MOST_TOGETHER = 4


@dataclass(frozen=True)
class SettingGroup:
    """Moving `names` closes `share` of the gap, where `beside` has been moved already."""

    names: tuple[str, ...]
    beside: Moved = frozenset()
    share: float = 1  # at most, until a halving has measured it
    is_measured: bool = False
    orders_tried: int = 0

    @property
    def halves(self) -> tuple["SettingGroup", "SettingGroup"]:
        first, second = self.names[: len(self.names) // 2], self.names[len(self.names) // 2 :]
        return SettingGroup(first, self.beside), SettingGroup(second, self.beside.union(first))

    @property
    def quarters(self) -> list["SettingGroup"]:
        return [quarter for half in self.halves for quarter in half.halves if quarter.names]

    @property
    def effect(self) -> Contrast:
        return effect(self.names, self.beside)


@dataclass
class Halving:
    side: Side
    names: Sequence[str]
    open: list[SettingGroup] = field(default_factory=list)  # still to be halved
    suspects: list[SettingGroup] = field(default_factory=list)
    inseparable: list[SettingGroup] = field(default_factory=list)  # too many to call a cause

    def run(self) -> None:
        if self.names:
            self._keep(SettingGroup(tuple(self.names)))
        while self.open:
            self.open.sort(key=lambda group: -group.share)
            if not self._quarter(self.open[0]):
                self._halve(self.open[:_GROUPS_PER_STEP])
        self._add_partners()

    def _keep(self, group: SettingGroup) -> None:
        (self.suspects if len(group.names) == 1 else self.open).append(group)

    def _quarter(self, group: SettingGroup) -> bool:
        """Two halvings in one step. False if that would be too noisy, or the server refuses some part."""
        if len(self.open) > 1 or group.orders_tried or not (shares := _quartered(self.side, group)):
            return False
        self.open.remove(group)
        for quarter, share in zip(group.quarters, shares, strict=True):
            if share.value >= LEAST_SHARE:
                self._keep(replace(quarter, share=share.value, is_measured=True))
        return True

    def _halve(self, groups: list[SettingGroup]) -> None:
        def is_clear(_: int, share: Interval) -> bool:
            return share.low > 0 if share.value >= LEAST_SHARE else share.high < _MOST_GIVEN_UP

        contrasts = [half.effect for group in groups for half in group.halves]
        shares = self.side.shares("halving", contrasts, _ALPHA, is_clear)
        for group, first, second in zip(groups, shares[::2], shares[1::2], strict=True):
            self.open.remove(group)
            if not (first and second):
                self._reorder(group)
                continue
            for half, share in zip(group.halves, (first, second), strict=True):
                is_larger = share.value == max(first.value, second.value)
                if share.value >= LEAST_SHARE and (share.low > 0 or is_larger):
                    self._keep(replace(half, share=share.value, is_measured=True))

    def _reorder(self, group: SettingGroup) -> None:
        """The server took the whole group but not half, so the cut parted options that need each other."""
        first, second = group.halves
        why = self.side.failures.get(second.beside, "")
        early, late = named_in(why, second.names), named_in(why, first.names)
        if early and late:
            early = []
        if not early and not late:
            late = [self.side.first_refused(first.names, group.beside)]
        names = (*early, *(name for name in group.names if name not in (*early, *late)), *late)
        if group.orders_tried + 1 < min(_MOST_ORDERS, len(names)):
            self.open.append(replace(group, names=names, orders_tried=group.orders_tried + 1))
        else:
            (self.suspects if len(names) <= _MOST_TOGETHER else self.inseparable).append(group)

    def _add_partners(self) -> None:
        """A suspect that acts alone closes its share whether nothing else has been moved, or everything."""
        ends = [frozenset[str](), frozenset(self.names)] if len(self.names) > 1 else []
        cases = [(group, end) for group in self.suspects for end in ends if _path(group, end)]
        acting = dict(zip(cases, self._act(cases), strict=True))
        whole: list[SettingGroup] = []
        for suspect in sorted(self.suspects, key=lambda group: -group.share):
            if any(set(suspect.names) & set(earlier.names) for earlier in whole):
                continue
            group = suspect
            for end in (end for end in ends if not acting.get((suspect, end), True)):
                while len(group.names) < _MOST_TOGETHER and (partner := self._partner(group, end)):
                    group = replace(group, names=(*group.names, partner))
                    if not _path(group, end) or self._act([(group, end)])[0]:
                        break
            overlapping = [earlier for earlier in whole if set(earlier.names) & set(group.names)]
            names = dict.fromkeys(name for each in (*overlapping, group) for name in each.names)
            whole = [*(each for each in whole if each not in overlapping), replace(group, names=tuple(names))]
        self.suspects = whole

    def _act(self, cases: list[tuple[SettingGroup, Moved]]) -> list[bool]:
        """Whether each group closes half its share or more, beside these other moves."""

        def is_clear(index: int, share: Interval) -> bool:
            return not share.low <= cases[index][0].share / 2 <= share.high

        contrasts = [effect(group.names, beside) for group, beside in cases]
        shares = self.side.shares("interactions", contrasts, _ALPHA, is_clear) if cases else []
        return [
            share.value >= group.share / 2 if share else beside.union(group.names) not in self.side.failures
            for (group, beside), share in zip(cases, shares, strict=True)
        ]

    def _partner(self, group: SettingGroup, end: Moved) -> str | None:
        """The setting at which the group stops acting, on the way from where it was found to `end`."""
        path = [name for name in self.names if name in _path(group, end)]
        contexts = [group.beside.symmetric_difference(path[:count]) for count in range(len(path) + 1)]
        place = bisect_left(contexts[1:-1], True, key=lambda beside: not self._act([(group, beside)])[0])
        acts, stops = (effect(group.names, beside) for beside in contexts[place : place + 2])
        if contexts[place + 1].union(group.names) in self.side.failures:
            return path[place]
        contrast = {**acts, **{names: -factor for names, factor in stops.items()}}

        def is_clear(_: int, share: Interval) -> bool:
            return share.low > 0 or share.high < group.share / 2

        [share] = self.side.shares("partner", [contrast], _PARTNER_ALPHA, is_clear, only_steers=False)
        return path[place] if share and share.low > 0 and share.value >= group.share / 2 else None


def _quartered(side: Side, group: SettingGroup) -> list[Interval]:
    if not side.is_quiet or len(group.names) < 3:
        return []
    shares = side.shares("quartering", [each.effect for each in group.quarters], _ALPHA, lambda *_: True)
    return list(filter(None, shares)) if all(shares) else []


def movable(side: Side) -> tuple[list[str], dict[str, str]]:
    """The first quartering moves every setting too, so it can spare a trial start."""
    names, refused = side.known
    return (names, refused) if _quartered(side, SettingGroup(tuple(names))) else side.movable()


def _path(group: SettingGroup, end: Moved) -> Moved:
    return (group.beside ^ end).difference(group.names)
