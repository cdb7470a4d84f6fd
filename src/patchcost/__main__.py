from patchcost.cli import main

main()
