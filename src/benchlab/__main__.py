from benchlab.cli.main import main

main()
