"""Models as CSV tables."""

from fractions import Fraction

import pytest
from test_model_files import HABITS, values

import exactbwr
from exactbwr import InputError

TABLE = "state,action,next_state,probability,reward\na,go,b,1/2,4\na,go,a,0.5,0\na,stay,a,1,1\nb,back,a,1,0\n"


@pytest.mark.parametrize(
    "change",
    [
        *HABITS.values(),
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace("next_state", "Next State").replace(",", " , ") + ",,,,\n",
        lambda text: "".join(f"{i or ''},{line}\n" for i, line in enumerate(text.splitlines())),
        lambda text: "".join(
            ",".join(f'"{cell}"' for cell in line.split(",")[::-1]) + "\n" for line in text.splitlines()
        ),
    ],
)
def test_a_table_as_people_save_it(write, change):
    game = exactbwr.load(write("m.csv", change(TABLE)))
    assert (game.start, exactbwr.solve(game).values["a"], game.label(0)) == ("a", Fraction(4, 3), "go")


def test_a_table_takes_owners_and_names_its_states_in_properties(write):
    text = (
        "state,owner,action,next_state,probability\na,white,x,b,1\na,,y,a,1\nb,black,x,a,1\nb,,y,c,1\nc,random,,c,1\n"
    )
    assert values(write("g.csv", text), prop='Pmax=? [F "c"]') == ["0", "0", "1"]
    assert values(write("g.csv", text), prop='<<*>> Pmax=? [F "c"]') == ["1", "1", "1"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (TABLE.replace("reward", "rewards"), "the columns must be"),
        (TABLE.replace("0.5", "0,5"), "line 3: it has more cells"),
        (TABLE.replace("b,back,a,1,0\n", ""), "line 2: the state 'b' has no row"),
        (TABLE.replace("1/2", "half"), "line 2 .*'half'"),
    ],
)
def test_a_wrong_table_names_the_cause(write, text, cause):
    with pytest.raises(InputError, match=cause):
        exactbwr.load(write("m.csv", text))
