"""One module per model format. `formats.loading` chooses among them."""
