"""Statements evaluated on runs. No proof rests on this, but every refutation does."""

from regretcheck.proofs.evaluation.assessment import Assessment, Case, assess, ratio, screen
from regretcheck.proofs.evaluation.model import Model, needs_record

__all__ = ["Assessment", "Case", "Model", "assess", "needs_record", "ratio", "screen"]
