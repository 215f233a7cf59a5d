"""Solve server.prism with Storm's floats, and export what a user would hand in. Usage: python storm_export.py"""

from pathlib import Path

import stormpy

program = stormpy.parse_prism_program(str(Path(__file__).with_name("server.prism")))
question = stormpy.parse_properties('R{"jobs"}max=? [LRA]', program)
program, question = stormpy.instantiate_constants(program, "levels=4", question)
model = stormpy.build_model[float](program, options=stormpy.BuilderOptions(build_full=True))
result = stormpy.model_checking(model, question[0], extract_scheduler=True)
stormpy.io.export_to_drn(model, "server.drn")
Path("scheduler.json").write_text(result.get_scheduler().to_json_str(model))
print(result.get_value(model.initial_states[0]))
