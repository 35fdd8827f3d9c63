"""Proofs for other checkers: as Coq source, and as JSON. Nothing here is trusted."""
