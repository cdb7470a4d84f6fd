"""Look at a fleet without changing it: its hardware classes, their risks, and each service's load."""
