"""Claims behind three of the paper's turns of phrase, on the maximum and on rewards that are not normal."""

from derivata.verify.checks import Stated
from derivata.verify.claim import Claim

TITLE = "The maximum, and rewards that are not normal"

_VECTORS = {"A": "integer [1, oo)", "x, y": "vector(A)"}
_NORMAL_CDF = "Phi(z) = (1 + erf(z/sqrt(2)))/2"

CLAIMS = (
    Claim(
        "dmfp.maximum.continuous",
        "The maximum is continuous",
        "dmfp",
        (),
        "extension",
        (Stated("Abs(Max(x) - Max(y)) <= norm(x - y, oo)", _VECTORS),),
        prose=r"For any number of actions, $|\max_a x_a - \max_a y_a| \le \max_a |x_a - y_a|$.",
        section="A.1",
        note="The paper calls the maximum discontinuous. It is the slope that jumps, where two actions tie. "
        "Nothing rests on the word.",
    ),
    Claim(
        "dmfp.maximum.piecewise-linear",
        "The maximum is piecewise linear",
        "dmfp",
        (),
        "extension",
        (
            Stated(
                "Max(s*x + t*y) == s*Max(x) + t*Max(y)",
                {**_VECTORS, "s, t": "nonnegative"},
                assume=("x[1] == Max(x)", "y[1] == Max(y)"),
            ),
        ),
        prose="On the cone of Q-values where one given action is best, the maximum is linear.",
        section="3",
        note="The paper says that the maximum is neither smooth nor piecewise linear. What sets it apart "
        "from a neuron's nonlinearity is that it has many arguments. Nothing rests on the word.",
    ),
    Claim(
        "dmfp.reward-convolution",
        "A Bernoulli reward is convolved with the transition term, given that the term is normal",
        "dmfp",
        (),
        "extension",
        (
            Stated(
                "P(rho + S <= q) == (1 - p)*Phi((q - m)/s) + p*Phi((q - 1 - m)/s)",
                {"q, m": "real", "s": "positive", "p": "[0, 1]"},
                random={"rho": "Bernoulli(p)", "S": "Normal(m, s)"},
                define=(_NORMAL_CDF,),
            ),
        ),
        prose="If the reward is 1 with chance p and otherwise 0, and the transition term is normal, a "
        "Q-value's law mixes that normal law and its shift by 1, with the weights 1 - p and p.",
        section="4.1, 7",
        note="So it is a mixture, as Section 4.1 says, of shifted Gaussians. Section 7 has a mixture of a "
        "Gaussian and the reward's posterior, where their convolution is meant.",
    ),
)
