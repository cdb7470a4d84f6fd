"""The kernel's CPU mitigations: how it says that one is off, and what that exposes.

The wordings are those of x86's bugs.c and arm64's proton-pack.c, in Linux 6.1, 6.12 and 7.2.
"""

import re
from dataclasses import dataclass

NOT_AFFECTED = "Not affected"


@dataclass(frozen=True)
class Mitigation:
    name: str
    exposes: str
    # What the kernel says once the off switch has done all that it can. Some protections are in the
    # hardware or are compiled in, and survive it.
    off: str = r"^Vulnerable($|[,;])"
    # Its file in /sys/devices/system/cpu/vulnerabilities, if that has another name.
    file: str = ""
    # These share one buffer flush, which stays on while any of them needs it.
    shares_flush: bool = False
    # The CPU flags of which it takes one, so that without them it would not run even if switched on.
    needs: tuple[str, ...] = ()
    # Others that its off switch turns off too.
    includes: tuple[str, ...] = ()

    def is_off(self, status: str) -> bool:
        return status == NOT_AFFECTED or re.search(self.off, status) is not None


_BUFFERS = "can sample data that other processes, the kernel or other guests left in CPU buffers"
_NO_FLUSH = r"^Vulnerable($|;|: No microcode)|^Unknown|TSX disabled"
MITIGATIONS = (
    Mitigation("meltdown", "Meltdown: any process can read kernel memory", off="^off$"),
    Mitigation(
        "spectre_v1",
        "Spectre v1: a process can read kernel memory through SWAPGS",
        off=r"^Vulnerable|^Mitigation: (Load fences, )?(__user pointer sanitization|Load fences)$",
    ),
    Mitigation(
        "spectre_v2",
        "Spectre v2: a process or guest can steer the kernel's indirect branches to leak its memory",
        off=r"^Vulnerable($|[,;])|CSV2",
        includes=("spectre_v2_user", "spectre_bhi", "indirect_target_selection"),
    ),
    Mitigation(
        "spectre_v2_user",
        "Spectre v2 between processes: one can steer another's indirect branches to leak its memory",
        off=r"IBPB: disabled|^(?!.*(IBPB|STIBP(?!: disabled)|eBPF))",
        file="spectre_v2",
        needs=("ibpb", "stibp"),
    ),
    Mitigation(
        "spectre_bhi",
        "Branch History Injection: a process or guest can poison branch history to leak kernel memory",
        off=r"BHI: (Vulnerable$|Vulnerable[;-]|Retpoline)|but not BHB|^Vulnerable$",
        file="spectre_v2",
    ),
    Mitigation(
        "spec_store_bypass",
        "Speculative Store Bypass: sandboxed code can read stale data from its own process",
        needs=("ssbd", "virt_ssbd", "amd_ssbd", "ssbs"),
    ),
    Mitigation(
        "l1tf",
        "L1TF: a guest can read the host's level-1 cache",
        off=r"^Vulnerable|PTE Inversion$|VMX: (vulnerable|EPT disabled|flush not necessary)",
        needs=("vmx",),
    ),
    Mitigation("mds", f"MDS: code {_BUFFERS}", _NO_FLUSH, shares_flush=True),
    Mitigation("tsx_async_abort", f"TAA: code using TSX {_BUFFERS}", _NO_FLUSH, shares_flush=True),
    Mitigation(
        "mmio_stale_data", f"MMIO Stale Data: code with a device {_BUFFERS}", _NO_FLUSH, shares_flush=True
    ),
    Mitigation(
        "reg_file_data_sampling",
        "RFDS: code can sample stale registers of other processes and the kernel",
        _NO_FLUSH,
        shares_flush=True,
    ),
    Mitigation("srbds", "SRBDS: code can see random numbers drawn on other cores", _NO_FLUSH),
    Mitigation(
        "retbleed",
        "Retbleed: a process can steer the kernel's returns to leak its memory",
        off=r"^Vulnerable$|Enhanced IBRS",
        needs=("ibrs", "ibpb"),
    ),
    Mitigation(
        "spec_rstack_overflow",
        "SRSO: a process or guest can poison return prediction to leak kernel memory",
        off=r"^Vulnerable($|, no microcode|: No microcode|: Microcode, no safe RET)|SMT disabled",
    ),
    Mitigation(
        "gather_data_sampling",
        "Downfall: code can read vector registers of other processes and guests",
        off=r"^Vulnerable|^Unknown|\(locked\)",
    ),
    Mitigation(
        "indirect_target_selection",
        "ITS: a process or guest can influence the kernel's indirect branches to leak its memory",
        off="Vulnerable",
    ),
    Mitigation("tsa", "TSA: code can infer data that other contexts loaded or stored", _NO_FLUSH),
    Mitigation("vmscape", "VMScape: a guest can leak the memory of its user-space hypervisor"),
    Mitigation(
        "itlb_multihit",
        "iTLB multihit: a guest can crash the host",
        off="[Vv]ulnerable|VMX (unsupported|disabled)",
        needs=("vmx",),
    ),
)
BY_NAME = {mitigation.name: mitigation for mitigation in MITIGATIONS}
PTI = BY_NAME["meltdown"]
