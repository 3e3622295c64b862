"""Inference on the actions' mean rewards: aggregates in, frozen dataclasses out, deterministic and without I/O."""
