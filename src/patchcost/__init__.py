"""Measure what a kernel, a CPU mitigation or a boot parameter will cost a fleet."""
