"""The command line: arguments and presentation, and no mathematics.

Exit status: 0 the claim holds, 1 it is refuted, 2 bad input or usage, 3 no verdict, 130 interrupted.
"""

import gc
import signal
import sys
from typing import NoReturn

from exactbwr.cli.streams import protect_streams

ENDINGS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_COLLECTED_OBJECTS = 200_000  # new objects between collections: imports make many, and no garbage


def main() -> NoReturn:
    """Whatever goes wrong, even in an import, must not end in Python's status 1: that would mean "refuted"."""
    gc.set_threshold(_COLLECTED_OBJECTS)
    try:
        protect_streams()
        for ending in ENDINGS:  # each unwinds the stack, so that children are ended and drafts removed
            if signal.getsignal(ending) is not signal.SIG_IGN:
                signal.signal(ending, signal.default_int_handler)
        from exactbwr.cli.app import run

        status = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        status = 130
    except (OSError, SystemExit) as error:
        print(f"no verdict: {error if isinstance(error, OSError) else 'something called exit'}", file=sys.stderr)
        status = 3
    except Exception:
        import traceback

        print(f"{traceback.format_exc()}no verdict: this is a fault in exactbwr; please report it", file=sys.stderr)
        status = 3
    gc.freeze()  # else Python searches all objects for cycles on its way out
    sys.exit(status)
