---
argument_specs:
  main:
    short_description: Take a target out of service with the site's own tasks, named by `patchcost_drain`.
    options: {}
