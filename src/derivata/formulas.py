"""The papers' formulas, corrected, and generated from the expressions that `derivata verify` checks."""

from derivata.derivations.dmfp import dirichlet, gumbel, recursion
from derivata.derivations.saul_singh import optimum, shells, sommerfeld
from derivata.verify.export.dirichlet import DirichletCovariance, DirichletMean
from derivata.verify.export.exported import AS_PRINTED, ExportedFormula

__all__ = [
    "dirichlet_covariance",
    "dirichlet_mean",
    "dmfp_fixed_point",
    "dmfp_jacobian",
    "dmfp_step",
    "gumbel_location",
    "gumbel_scale",
    "optimal_return",
    "sommerfeld_correction",
    "typical_return",
]


def __dir__() -> list[str]:
    return __all__


_MDP = {"discount": "beta", "actions": "A"}
_REWARDS = {"reward_mean": "mu_rho", "reward_var": "nu_rho"}
_STANDARD_REWARDS = {"reward_mean": 0, "reward_var": 1}
_GUMBEL = "The Gumbel law is a limit for many actions, and is approached only logarithmically."
_DMFP = (
    "It keeps the paper's Gumbel approximation, for independent Q-values in a large state space. "
    "For Q-values that match simulation, use derivata.numerics.solve_dmfp."
)
_LANDSCAPE = "It holds in the limit of many states, in the paper's model, with rewards uniform on [-1, 1]."

dirichlet_mean = DirichletMean()
dirichlet_covariance = DirichletCovariance(
    "Stamatescu, A.1",
    dirichlet.VARIANCE,
    dirichlet.COVARIANCE,
    "The printed form lacks the divisor sum(alpha) + 1.",
)
dirichlet_covariance.printed = DirichletCovariance(
    "Stamatescu, A.1, as printed", dirichlet.VARIANCE_PRINTED, dirichlet.COVARIANCE_PRINTED, AS_PRINTED
)
gumbel_location = ExportedFormula(
    "gumbel_location",
    "Location b of the Gumbel law for the largest of `actions` standard normals.",
    "Stamatescu, A.13",
    gumbel.LOCATION,
    {"actions": "A"},
    caveat=_GUMBEL,
)
gumbel_scale = ExportedFormula(
    "gumbel_scale",
    "Scale a of the Gumbel law for the largest of `actions` standard normals.",
    "Stamatescu, A.14",
    gumbel.SCALE,
    {"actions": "A"},
    caveat=_GUMBEL,
)
dmfp_step = ExportedFormula(
    "dmfp_step",
    "A Q-value's (mean, variance) after one more iteration.",
    "Stamatescu, 4.3 and 4.4",
    recursion.STEP,
    {"mean": "mu", "variance": "nu", **_MDP, **_REWARDS},
    _STANDARD_REWARDS,
    recursion.STEP_PRINTED,
    caveat=_DMFP,
)
dmfp_fixed_point = ExportedFormula(
    "dmfp_fixed_point",
    "The (mean, variance) at which the iteration rests.",
    "Stamatescu, 4.3 and 4.4",
    recursion.FIXED_POINT,
    {**_MDP, **_REWARDS},
    _STANDARD_REWARDS,
    recursion.FIXED_POINT_PRINTED,
    caveat=_DMFP,
)
dmfp_jacobian = ExportedFormula(
    "dmfp_jacobian",
    "Jacobian of one iteration, in the order (mean, variance).",
    "Stamatescu, section 4.3",
    recursion.JACOBIAN,
    {"variance": "nu", **_MDP},
    printed=recursion.JACOBIAN_PRINTED,
    caveat=_DMFP,
)
optimal_return = ExportedFormula(
    "optimal_return",
    "The best normalised return v*, for rewards uniform on [-1, 1].",
    "Saul and Singh, 20",
    optimum.OPTIMAL_RETURN,
    {"discount": "gamma"},
    printed=optimum.OPTIMAL_RETURN_PRINTED,
    caveat=_LANDSCAPE,
)
sommerfeld_correction = ExportedFormula(
    "sommerfeld_correction",
    "The first correction of the Sommerfeld expansion.",
    "Saul and Singh, 44",
    sommerfeld.SOMMERFELD_CORRECTION,
    {"density": "rho", "phi": "phi"},
    printed=sommerfeld.SOMMERFELD_CORRECTION_PRINTED,
    caveat="It is one term of an expansion for large phi, and needs a density that is smooth at the step.",
)
typical_return = ExportedFormula(
    "typical_return",
    "The typical return at a Hamming radius from the best policy.",
    "Saul and Singh, 26",
    shells.TYPICAL_RETURN,
    {"radius": "f", "discount": "gamma"},
    printed=shells.TYPICAL_RETURN_PRINTED,
    caveat=_LANDSCAPE,
)
