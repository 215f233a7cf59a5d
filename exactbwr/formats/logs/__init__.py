"""The results in a console log of Storm, Tempest, PRISM or PRISM-games, or in a CSV of `property,value`."""
