from regardlab.cli import main

main()
