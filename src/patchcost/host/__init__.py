"""What hosts say about themselves, parsed on the controller from the output of short probes."""
