"""Whether a host is serving anyone but us."""

from collections import Counter
from collections.abc import Collection
from ipaddress import IPv6Address, ip_address

from patchcost.host.sections import Sections

QUIET_PACKETS = 200  # a second; this catches UDP, containers and forwarding, which show no connection
# A closed connection is listed for a minute, so this is under two requests a second: a health check's rate.
_QUIET_CLOSED = 100
_ESTABLISHED = "01"


def address(hexadecimal: str) -> str:
    """From /proc/net, which writes each 32 bits in a little-endian CPU's order."""
    raw = bytes.fromhex(hexadecimal)
    found = ip_address(b"".join(raw[start : start + 4][::-1] for start in range(0, len(raw), 4)))
    return str((found.ipv4_mapped or found) if isinstance(found, IPv6Address) else found)


def serving(probe: Sections, quiet_ports: Collection[int], quiet_peers: Collection[str]) -> str | None:
    """The evidence, in words, if it is."""
    live: Counter[int] = Counter()
    closed: Counter[int] = Counter()
    for port, state, peer, count in map(str.split, probe.lines("serving")):
        ours = address(peer) in quiet_peers or ip_address(address(peer)).is_loopback
        if not ours and int(port, 16) not in quiet_ports:
            (live if state == _ESTABLISHED else closed)[int(port, 16)] += int(count)
    found = [
        f"{count} open connection{'s' * (count > 1)} on port {port}" for port, count in live.most_common(3)
    ]
    found += [
        f"{n} connections to port {port} in the last minute"
        for port, n in closed.items()
        if n >= _QUIET_CLOSED
    ]
    if (sent := probe.number("packets_sent") or 0) > QUIET_PACKETS:
        found.append(f"{sent} packets sent in a second")
    return ", ".join(found) or None
