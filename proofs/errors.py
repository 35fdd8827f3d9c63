"""The two ways in which a job ends without an answer."""


class InputError(ValueError):
    """The input is at fault. The message names the cause."""


class Undecided(Exception):
    """The precision budget ran out before the question was settled."""
