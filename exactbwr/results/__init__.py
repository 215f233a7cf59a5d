"""What users get back: mappings by name, tables, text, JSON and HTML. Nothing here decides a verdict."""
