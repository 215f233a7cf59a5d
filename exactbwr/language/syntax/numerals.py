"""A number as it is written."""

from fractions import Fraction

from exactbwr.language.operators import within_limit
from exactbwr.language.syntax.trees import Literal
from exactbwr.model import numbers


def number(text: str) -> Literal:
    """Raises InputError if it is no number, or has too many digits."""
    numerator, denominator, is_decimal = numbers.read(text)
    within_limit(numerator)
    within_limit(denominator)
    return Literal(Fraction(numerator, denominator) if is_decimal else numerator, text)
