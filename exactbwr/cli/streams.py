"""Standard streams that cannot change a verdict's exit status."""

import io
import os
import sys
from typing import Any, TextIO


class _Forgiving(io.FileIO):
    """Drops what cannot be written, if the error is one of `harmless`. After any other, it drops the rest."""

    harmless: type[OSError] = OSError
    has_failed = False

    def write(self, data: Any, /) -> int:
        try:
            return len(data) if self.has_failed else super().write(data)
        except OSError as error:
            self.has_failed = True
            if not isinstance(error, self.harmless):
                raise
            return len(data)


def _reopened(stream: TextIO | None, descriptor: int, harmless: type[OSError]) -> TextIO:
    if stream is None:  # it was closed, and no other file may take its number
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        os.set_inheritable(descriptor, True)
    raw = _Forgiving(descriptor, "w", closefd=False)
    raw.harmless = harmless
    encoding = None if stream is None else stream.encoding
    is_live = descriptor == 2 or raw.isatty()
    return io.TextIOWrapper(io.BufferedWriter(raw), encoding, "backslashreplace", line_buffering=is_live)


def protect_streams() -> None:
    """A reader that has had enough is no error, and neither is a message that cannot be shown."""
    sys.stdout = _reopened(sys.stdout, 1, BrokenPipeError)
    sys.stderr = _reopened(sys.stderr, 2, OSError)
