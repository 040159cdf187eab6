"""How the solvers say that they have no answer, or that theirs should not be trusted."""


class ConvergenceError(RuntimeError):
    """A solver did not reach its tolerance, so it has no number to return."""


class MeanFieldWarning(UserWarning):
    """The equations were solved, but an assumption behind them fails for these arguments."""


class PriorWarning(UserWarning):
    """The answer is right for this posterior, but says more of the prior than of the data."""


class DivergenceError(ConvergenceError):
    """A recursion moves away from every finite answer, so more iterations cannot help."""
