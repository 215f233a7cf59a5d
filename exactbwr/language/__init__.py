"""The PRISM language and JANI: their syntax, one exact evaluator, one program form, and the explorer."""
