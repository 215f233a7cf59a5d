"""Files and foreign objects, in and out. Every reader ends in `model.building.build_game`."""
