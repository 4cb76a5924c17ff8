from vmem.cli.main import main

main()
