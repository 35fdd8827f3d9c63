"""Tests that tell whether somebody else's program is a given learner, and if not, why."""
