"""The paper: its algorithm as hypotheses, its statements, and their proofs."""
