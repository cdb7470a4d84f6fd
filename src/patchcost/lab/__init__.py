"""Throw-away QEMU guests. To the rest of patchcost a lab is an inventory and a power switch."""
