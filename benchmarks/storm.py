"""Storm's result for one public question, from its files. As a program, it takes the question as JSON."""

import json
import sys
from pathlib import Path
from typing import Any

import stormpy


def parsed(question: dict[str, Any]) -> tuple[Any, list[Any]]:
    if question["file"].endswith(".jani"):
        program, properties = stormpy.parse_jani_model(question["file"])
    else:
        program = stormpy.parse_prism_program(question["file"], prism_compatibility=True)
        properties = stormpy.parse_properties(Path(question["props"]).read_text(errors="replace"), program)
    properties = [one for one in properties if one.get_name() == question["name"]]
    if question["constants"]:
        return stormpy.instantiate_constants(program, question["constants"], properties)
    return program, properties


def state_count(question: dict[str, Any]) -> int:
    """Of the whole model, in floats."""
    options = stormpy.BuilderOptions()
    options.set_build_all_labels(True)
    options.set_build_all_reward_models(True)
    return stormpy.build_model[float](parsed(question)[0], options=options).nr_states


def result(question: dict[str, Any], exact: bool = False) -> str:
    """Storm gets the property, so that it can stop at targets."""
    program, properties = parsed(question)
    model = stormpy.build_model[stormpy.Rational if exact else float](program, properties)
    found, start = stormpy.model_checking(model, properties[0], only_initial_states=True), model.initial_states[0]
    return str(found.get_value(start) if hasattr(found, "get_value") else found.get_truth_values_vector().get(start))


if __name__ == "__main__":
    print(result(json.loads(sys.argv[1])))
