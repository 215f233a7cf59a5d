from exactbwr.paper.constants import Size
from exactbwr.paper.lemmas import Shape, at_most, statement, values


@statement(games=Shape(rewards=(0, 0, 1), weights=(1, 9)))
def smallest_value(game, draw):
    """With integer rewards >= 0, a positive value is at least p_min / n."""
    size = Size.of(game)
    for position, value in zip(game.names, values(game), strict=True):
        if value > 0:
            yield at_most(size.p / size.n, value, position)
