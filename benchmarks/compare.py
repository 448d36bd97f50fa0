"""Race physics170 against its fastest peers, installing them first.

python benchmarks/compare.py            every race, in about 15 minutes
python benchmarks/compare.py queens     only those whose names hold this word
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from run import hand_over, install

install("[peers]")
hand_over(["benchmarks/races.py", *sys.argv[1:]])
