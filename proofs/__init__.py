"""The proof kernel, the statements, their proofs, and their export."""
