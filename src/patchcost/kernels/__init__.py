"""Kernels that a variant brings: which packages they are, whether they can boot, and building them."""
