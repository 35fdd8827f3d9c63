"""The learners that the paper cites: their updates as hypotheses, and their bounds."""
