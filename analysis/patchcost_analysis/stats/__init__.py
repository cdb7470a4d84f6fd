"""Statistics on plain arrays. docs/statistics.md gives the reasons."""
