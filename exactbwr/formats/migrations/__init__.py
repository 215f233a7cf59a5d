"""Files of older versions, rewritten as the newest. Only the newest version is ever written."""
