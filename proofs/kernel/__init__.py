"""The trusted kernel. Read it in this order: terms, axioms, certificates, rules, replay.

Nothing here searches, and no decision here rests on the rest of the package.
"""
