"""`python -m vmem`. Hosts run this file by its path and without `site`, which makes each hook quicker."""

import sys

if not __package__:
    sys.path.append(__file__[: -len("/vmem/__main__.py")])

from vmem.cli.main import main

main()
