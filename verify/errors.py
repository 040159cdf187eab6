"""The error that is the user's to mend."""


class InputError(ValueError):
    """Bad input or usage. The command line prints its message and exits with status 2."""
