"""The papers' formulas, corrected, and generated from the expressions that `derivata verify` checks."""

from derivata.derivations.dmfp import dirichlet, gumbel, recursion
from derivata.derivations.saul_singh import optimum, shells, sommerfeld
from derivata.verify.export.dirichlet import DirichletCovariance, DirichletMean
from derivata.verify.export.exported import ExportedFormula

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

_MDP = {"discount": "beta", "actions": "A"}
_REWARDS = {"reward_mean": "mu_rho", "reward_var": "nu_rho"}
_STANDARD_REWARDS = {"reward_mean": 0, "reward_var": 1}

dirichlet_mean = DirichletMean()
dirichlet_covariance = DirichletCovariance("Stamatescu, A.1", dirichlet.VARIANCE, dirichlet.COVARIANCE)
dirichlet_covariance.printed = DirichletCovariance(
    "Stamatescu, A.1, as printed", dirichlet.VARIANCE_PRINTED, dirichlet.COVARIANCE_PRINTED
)
gumbel_location = ExportedFormula(
    "gumbel_location",
    "Location b of the Gumbel law for the largest of `actions` standard normals.",
    "Stamatescu, A.13",
    gumbel.LOCATION,
    {"actions": "A"},
)
gumbel_scale = ExportedFormula(
    "gumbel_scale",
    "Scale a of the Gumbel law for the largest of `actions` standard normals.",
    "Stamatescu, A.14",
    gumbel.SCALE,
    {"actions": "A"},
)
dmfp_step = ExportedFormula(
    "dmfp_step",
    "A Q-value's (mean, variance) after one more iteration.",
    "Stamatescu, 4.3 and 4.4",
    recursion.STEP,
    {"mean": "mu", "variance": "nu", **_MDP, **_REWARDS},
    _STANDARD_REWARDS,
    recursion.STEP_PRINTED,
)
dmfp_fixed_point = ExportedFormula(
    "dmfp_fixed_point",
    "The (mean, variance) at which the iteration rests.",
    "Stamatescu, 4.3 and 4.4",
    recursion.FIXED_POINT,
    {**_MDP, **_REWARDS},
    _STANDARD_REWARDS,
    recursion.FIXED_POINT_PRINTED,
)
dmfp_jacobian = ExportedFormula(
    "dmfp_jacobian",
    "Jacobian of one iteration, in the order (mean, variance).",
    "Stamatescu, section 4.3",
    recursion.JACOBIAN,
    {"variance": "nu", **_MDP},
    printed=recursion.JACOBIAN_PRINTED,
)
optimal_return = ExportedFormula(
    "optimal_return",
    "The best normalised return v*, for rewards uniform on [-1, 1].",
    "Saul and Singh, 20",
    optimum.OPTIMAL_RETURN,
    {"discount": "gamma"},
    printed=optimum.OPTIMAL_RETURN_PRINTED,
)
sommerfeld_correction = ExportedFormula(
    "sommerfeld_correction",
    "The first correction of the Sommerfeld expansion.",
    "Saul and Singh, 44",
    sommerfeld.SOMMERFELD_CORRECTION,
    {"density": "rho", "phi": "phi"},
    printed=sommerfeld.SOMMERFELD_CORRECTION_PRINTED,
)
typical_return = ExportedFormula(
    "typical_return",
    "The typical return at a Hamming radius from the best policy.",
    "Saul and Singh, 26",
    shells.TYPICAL_RETURN,
    {"radius": "f", "discount": "gamma"},
    printed=shells.TYPICAL_RETURN_PRINTED,
)
