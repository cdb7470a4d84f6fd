DOCUMENTATION = """
module: save
short_description: Save one run's raw output on the controller
description: It becomes RUN.json of a results folder.
options:
  into:
    type: str
    required: true
    description: The trial's folder.
  run:
    type: dict
    required: true
    description: The keys that name and describe the run.
  client:
    type: dict
    required: true
    description: What run.sh printed.
  more_clients:
    type: dict
    default: {}
    description: The same from each further load host, by its name.
  target:
    type: dict
    description: The target's counters, if a load host ran the client.
  versions:
    type: list
    elements: dict
    description: What versions.sh printed on each host.
  site:
    type: dict
    required: true
    description: Whose traffic is expected at the target.
  profile:
    type: dict
    description: What fold.sh printed, for a profiled run.
"""
