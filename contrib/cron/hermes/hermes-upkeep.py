# For Windows, where Hermes may have no bash. Copy this to the home's scripts\, then:
#   hermes cron create "0 9 * * 1" --name hermes-upkeep --script hermes-upkeep.py --no-agent --deliver telegram
import os
import subprocess
from pathlib import Path

os.environ["PATH"] = os.pathsep.join(
    [*os.get_exec_path(), str(Path.home() / ".cargo" / "bin")]
)
# The program inherits stdout, so its UTF-8 reaches Hermes without passing through a code page.
raise SystemExit(subprocess.call(["hermes-upkeep", "run", "--deliver", "hermes"]))
