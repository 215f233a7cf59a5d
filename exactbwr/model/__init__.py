"""The game on flat arrays, its objective, its exact numbers, and the errors that every layer raises."""
