"""The two ways in which a job ends without an answer."""


class InputError(ValueError):
    """The input is at fault. The message names the cause."""


class BadDefinition(InputError):
    def __init__(self, place: str, complaint: str) -> None:
        super().__init__(place, complaint)

    def __str__(self) -> str:
        return ": ".join(self.args)


class Undecided(Exception):
    """The precision budget ran out before the question was settled."""
