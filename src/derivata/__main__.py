"""`python -m derivata`."""

from derivata.verify.cli.main import main

main()
