"""Regenerate the corpus."""

from exactbwr.formats import files
from exactbwr.testing.corpus import derived_files

files.write(derived_files())
