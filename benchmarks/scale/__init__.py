"""How a large installation performs, through the interfaces that its users call."""
