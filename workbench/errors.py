"""The error that every refusal of bad input raises."""


class InputError(ValueError):
    """Bad input. The message is one line that names the cause; `witness`, if any, demonstrates it.

    >>> error = InputError("the variance at t = 0 is negative", witness={"point": 0})
    >>> isinstance(error, ValueError), error.witness
    (True, {'point': 0})
    """

    def __init__(self, message: str, witness: object = None) -> None:
        super().__init__(message)
        self.witness = witness
