"""Storm's floats as a command for test-solver. Usage: python stormpy_solver.py MODEL.drn PROPERTY"""

import json
import sys

import stormpy

model = stormpy.build_model_from_drn[float](sys.argv[1])
result = stormpy.model_checking(model, stormpy.parse_properties(sys.argv[2])[0])
print(json.dumps({"values": {state: result.get_value(state) for state in range(model.nr_states)}}))
