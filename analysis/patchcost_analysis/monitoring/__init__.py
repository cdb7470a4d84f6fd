"""Time series from the monitoring that a site already has: Prometheus, sysstat, Performance Monitor and CSV.

Every source gives `Trace`s. `model.py` names the metrics and their units.
"""
