"""Text output follows the terminal's width, so the tests and the notebooks' kernels all get the same one."""

import os

os.environ["COLUMNS"] = "88"
