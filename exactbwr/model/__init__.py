"""The game on flat arrays, its exact numbers, and the errors that every layer raises."""
