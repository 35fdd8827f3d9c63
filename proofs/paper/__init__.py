"""The paper: its algorithm as hypotheses, its statements, their proofs, and every step."""
