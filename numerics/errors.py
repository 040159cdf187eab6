"""How the solvers say that they have no answer, or that theirs should not be trusted."""


class ConvergenceError(RuntimeError):
    """A solver did not reach its tolerance, so it has no number to return."""


class MeanFieldWarning(UserWarning):
    """The equations were solved, but an assumption behind them fails for these arguments."""
