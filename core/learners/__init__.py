"""Finding a learner, starting it, and calling it round by round."""
