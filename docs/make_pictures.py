"""Draw docs/pictures, by running the code of docs/explaining.md there."""

import os
import re
from pathlib import Path

if __name__ == "__main__":
    docs = Path(__file__).resolve().parent
    page = (docs / "explaining.md").read_text(encoding="utf-8")
    os.chdir(docs / "pictures")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)))
