"""Files and foreign objects, in and out. No reader knows a question."""
