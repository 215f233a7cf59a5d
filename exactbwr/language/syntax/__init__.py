"""From text to trees. Nothing here knows a type or a value."""
