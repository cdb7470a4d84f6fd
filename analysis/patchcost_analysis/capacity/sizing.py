"""From a CPU factor to hosts. Exact, so that a service which just fits is not sold another host."""

import math
from fractions import Fraction

from patchcost_analysis.capacity.fleet import Service


def exact(factor: float) -> Fraction:
    """Factors come through logarithms, which leave 7/6 a few bits off. This takes that error back."""
    given = Fraction(factor)
    simple = given.limit_denominator(10**7)
    return simple if abs(simple - given) <= given / 10**13 else given


def hosts_after(service: Service, factor: Fraction | int) -> int:
    """What the service needs at this factor, and never fewer hosts than it has."""
    busy = service.hosts * service.peak_cpu_pct * factor / service.target_cpu_pct
    return max(service.hosts, math.ceil(busy) + service.spare_hosts)


def ceiling_pct(service: Service) -> Fraction:
    """The highest peak at which today's hosts meet the target with their spares lost."""
    return service.target_cpu_pct * max(service.hosts - service.spare_hosts, 0) / service.hosts
