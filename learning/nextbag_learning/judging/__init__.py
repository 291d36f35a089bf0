"""How good a model is, which labels it doubts, and whether it has settled."""
