"""Entry point that runs every benchmark in sequence.

The machine should be otherwise idle. A full run takes about four hours.
"""

import subprocess
import sys

BENCHMARKS = (
    "comparison",
    "encoder",
    "reading",
    "citations",
    "sanctions",
    "rulings",
    "groups",
    "outcomes",
    "penalties",
    "page",
    "faults",
    "cluster",
    "soak",
    "scale",
    "archive",
)

failed = []
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n## {name}\n", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
