"""`load` and `save`: from a file's name to its format."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from exactbwr.formats import files
from exactbwr.formats.files import PathLike
from exactbwr.formats.labelled import LabelledModel
from exactbwr.model.errors import InputError, located, quoted
from exactbwr.model.game import Game

# format: the module in `formats.models`, and the file endings that imply the format
FORMATS = {
    "json": ("bwr_json", ".json"),
    "drn": ("drn", ".drn"),
    "tra": ("explicit", ".tra", ".pexp"),
    "umb": ("umb", ".umb"),
    "prism": ("storm", ".prism", ".pm", ".nm", ".smg", ".sm"),
    "jani": ("storm", ".jani"),
    "dot": ("dot", ".dot", ".gv"),
    "pg": ("pgsolver", ".pg", ".gm", ".mpg", ".energy", ".nrg"),
    "parity": ("pgsolver",),
    "weighted": ("pgsolver",),
}
WRITABLE = ("json", "drn", "tra")


def format_of(path: PathLike, format: str | None = None) -> str:
    name = Path(path).name.lower()
    ending = Path(Path(name).stem if name.endswith(files.COMPRESSED) else name).suffix
    implied = next((key for key, (_, *endings) in FORMATS.items() if ending in endings), None)
    if format in ("parity", "weighted") and implied == "dot":
        return "dot"
    if (format or implied) not in FORMATS:
        what = f"the format {quoted(format)}" if format else f"the ending {quoted(ending)}"
        raise InputError(f"{what} names no model format; choose one with --format: {', '.join(FORMATS)}")
    return format or str(implied)


def _module(format: str) -> Any:
    return import_module(f"exactbwr.formats.models.{FORMATS[format][0]}")


def load(
    path: PathLike,
    *,
    prop: str | None = None,
    constants: str | Mapping[str, Any] | None = None,
    format: str | None = None,
    deadlock_rewards: bool = False,
) -> Game:
    """Read a game from a file. A model checker's file takes the question `prop`, in PRISM's syntax.

    In the PRISM language a state without a move earns nothing, as in Storm. With `deadlock_rewards` it earns its state
    reward, as in PRISM.
    """
    with located(path):
        chosen = format_of(path, format)
        module = _module(chosen)
        if deadlock_rewards and chosen != "prism":
            raise InputError("only the PRISM language leaves open what a deadlock earns")
        if chosen in ("prism", "jani"):
            return module.read(Path(path), chosen, prop, constants, deadlock_rewards)  # type: ignore[no-any-return]
        if constants:
            raise InputError("only the PRISM language and JANI have constants")
        found: Game | LabelledModel = module.read(Path(path), format)
        if isinstance(found, LabelledModel):
            return found.pose(prop)
        if prop is not None:
            raise InputError("this file is a whole game, so it takes no property")
        return found


def load_labelled(path: PathLike) -> LabelledModel:
    """An exported model, before any question."""
    if (format := format_of(path)) not in ("drn", "tra", "umb"):
        raise InputError("expected a .sta file or an exported model (.drn, .tra, .pexp or .umb)")
    return _module(format).read(Path(path), None)  # type: ignore[no-any-return]


def save(game: Game, path: PathLike, *, format: str | None = None) -> str | None:
    """Write a game exactly, as JSON, DRN or PRISM's explicit files. Returns the `prop` that reads it back, if any."""
    with located(path):
        format = format or Path(path).suffix.lower()[1:]
        if format not in WRITABLE:
            raise InputError(f"cannot write the format {quoted(format)}; choose {', '.join(WRITABLE)}")
        contents, prop = getattr(import_module("exactbwr.formats.writing"), f"as_{format}")(game, Path(path))
    files.write(contents)
    return prop  # type: ignore[no-any-return]
