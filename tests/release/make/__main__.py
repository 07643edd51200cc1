"""Makes the fixtures of a release: python3 make RELEASE PREFLOW PREFLOW_RELEASE OUT

The two binaries are `preflow` and `preflow-release`, built at that release.
"""

import sys
from pathlib import Path

import files
import own_runs
import shipped_runs
import v0_1_1

shipped, own, out = (Path(arg).resolve() for arg in sys.argv[2:])
if sys.argv[1] == "0.1.0":
    own_runs.make(own, out / "own")
    files.make(own, out)
else:
    v0_1_1.make(own, out)
shipped_runs.make(shipped, out / "shipped")
