"""All that a sceptic has to trust. It imports nothing else of exactbwr."""
