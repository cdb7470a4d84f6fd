"""Run a campaign: a state machine for each target, over a write-ahead journal."""
