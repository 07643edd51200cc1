"""Makes the fixtures: python3 make PREFLOW PREFLOW_RELEASE OUT

The first two are the binaries `preflow` and `preflow-release`, built at the release.
"""

import sys
from pathlib import Path

import files
import own_runs
import shipped_runs

shipped, own, out = (Path(arg).resolve() for arg in sys.argv[1:])
own_runs.make(own, out / "own")
shipped_runs.make(shipped, out / "shipped")
files.make(own, out)
