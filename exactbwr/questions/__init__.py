"""A property becomes games with typed objectives; nested ones, thresholds and filters are evaluated."""
