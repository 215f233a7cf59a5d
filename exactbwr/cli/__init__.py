"""The command line: arguments and presentation, and no mathematics.

Exit status: 0 the claim holds, 1 it is refuted, 2 bad input or usage, 3 no verdict, 130 interrupted.
"""

import os
import sys
from typing import NoReturn


def main() -> NoReturn:
    """Whatever goes wrong, even in an import, must not end in Python's status 1: that would mean "refuted"."""
    try:
        from exactbwr.cli.app import run

        status = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        status = 130
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # what is still buffered cannot be written either
        if not isinstance(error, BrokenPipeError):
            print(f"no verdict: {error}", file=sys.stderr)
        status = 3
    except Exception:
        import traceback

        print(f"{traceback.format_exc()}no verdict: this is a fault in exactbwr; please report it", file=sys.stderr)
        status = 3
    sys.exit(status)
