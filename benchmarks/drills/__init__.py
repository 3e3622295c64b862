"""Fault drills: break the running product under traffic, and compare what it kept with what a client saw."""
