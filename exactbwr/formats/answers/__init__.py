"""Other tools' answers, matched to a game's positions and choices or else refused."""
