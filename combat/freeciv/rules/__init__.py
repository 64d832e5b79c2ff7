"""Real Freeciv rulesets: a game situation in, plain Units out."""
