"""Which addresses join the two hosts, and what passes between them."""

from __future__ import annotations

import socket
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path

import psutil

from ..evidence import Traffic
from ..lab import HostError

_NAME_IT = "in the inventory, set benchlab_address for {} to its address on the network between the two"


@dataclass(frozen=True)
class Route:
    server_address: str
    load_host_address: str


def family(address: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in address else socket.AF_INET


def find_route(load_host: str, its_address: str, own_address: str, is_same_machine: bool) -> Route:
    """As the server's host sees it. Without `own_address`, its kernel chooses one."""
    try:
        found = socket.getaddrinfo(its_address, 9, type=socket.SOCK_DGRAM)
        theirs = str(found[0][4][0])
        # Connecting a UDP socket sends nothing.
        with socket.socket(family(theirs), socket.SOCK_DGRAM) as probe:
            if own_address:
                _bind(probe, own_address)
            probe.connect(found[0][4])
            own = probe.getsockname()[0]
    except (OSError, UnicodeError) as error:
        raise HostError(
            f"this host finds no way to {its_address} ({error}); {_NAME_IT.format(load_host)}"
        ) from error
    if ip_address(theirs).is_loopback and not is_same_machine:
        raise HostError(f"from this host, {its_address} is loopback; {_NAME_IT.format(load_host)}")
    return Route(own, theirs)


def _bind(probe: socket.socket, address: str) -> None:
    try:
        probe.bind((address, 0))
    except OSError as error:
        raise HostError(f"benchlab_address is {address}, which this host does not have: {error}") from error


def traffic(address: str) -> Traffic:
    """The running totals of the interface that has the address, and of the host's TCP."""
    names = [name for name, own in psutil.net_if_addrs().items() if address in (a.address for a in own)]
    # An alias such as eth0:1 has no counters of its own. All of 127/8 is on lo, which lists one address.
    interface = names[0].partition(":")[0] if names else "lo"
    counted = psutil.net_io_counters(pernic=True)[interface]
    lines = [line.split() for line in Path("/proc/net/snmp").read_text().splitlines()]
    tcp = dict(zip(*(line for line in lines if line[0] == "Tcp:")))
    return {
        "megabits": psutil.net_if_stats()[interface].speed,
        "sent_bytes": counted.bytes_sent,
        "received_bytes": counted.bytes_recv,
        "segments": int(tcp["OutSegs"]),
        "retransmitted": int(tcp["RetransSegs"]),
    }


def traffic_since(before: Traffic, address: str) -> Traffic:
    now = traffic(address)
    return {
        "megabits": now["megabits"],
        "sent_bytes": now["sent_bytes"] - before["sent_bytes"],
        "received_bytes": now["received_bytes"] - before["received_bytes"],
        "segments": now["segments"] - before["segments"],
        "retransmitted": now["retransmitted"] - before["retransmitted"],
    }
