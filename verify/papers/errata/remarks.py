"""Conventions, loose wording and likely artefacts of extraction. None counts as an error."""

from derivata.verify.claim import Remark

REMARKS = (
    Remark(
        "dmfp",
        "Sections 3 and A.1",
        "The maximum is said not to be piecewise linear, and to be discontinuous. It is continuous and "
        "piecewise linear; what jumps is its slope. No step rests on either description.",
        ("dmfp.maximum.piecewise-linear", "dmfp.maximum.continuous"),
    ),
    Remark(
        "dmfp",
        "Equations A.3 to A.6",
        "The assumptions of independence are written for all state-action pairs. We read them for distinct "
        "pairs, since a Q-value contains its own reward.",
        ("dmfp.local-chaos.printed",),
    ),
    Remark(
        "dmfp",
        "Equations 5.9 and B.11",
        r"The second sum runs over $s' \ne s''$, where the exact variance has all pairs of states. The "
        "difference is of order $1/N$, and the paper says later that it ignores a diagonal term. The last "
        "line of B.13 and B.15 do the same.",
        ("dmfp.flat-coupling-variance.printed",),
    ),
    Remark(
        "dmfp",
        "Equations B.3 and B.13",
        "In our text a bracket closes late in B.3, and early in the last line of B.13. We take both for "
        "artefacts of the extraction, like the bracket in 5.7, and read them as the equations around them "
        "require.",
        ("dmfp.path-integral-appendix.printed", "dmfp.regrouped-variance.printed"),
    ),
    Remark(
        "dmfp",
        "Section 7",
        "With rewards that are not Gaussian, a Q-value's law is called a mixture of a Gaussian and the "
        "reward's posterior. In the paper's theory it is their convolution, which is a mixture of shifted "
        "Gaussians.",
        ("dmfp.reward-convolution",),
    ),
    Remark(
        "dmfp",
        "Section B.2.1",
        "With large Dirichlet weights the variance is said to vanish. We read that of the transition term, "
        "as Section 7 has it. A Q-value keeps the variance of its reward.",
        ("dmfp.vanishing-variance.printed", "dmfp.vanishing-variance.corrected"),
    ),
    Remark(
        "saul-singh",
        "Equation 27",
        r"We take the sampled returns to be normalised by $1 - \gamma$, like the return (7) that they "
        r"estimate. If they are plain discounted sums, only the scale of $\tilde\alpha$ changes, by "
        r"$1/(1 - \gamma)$.",
        ("saul-singh.energy-scale.printed", "saul-singh.energy-scale.corrected"),
    ),
    Remark(
        "saul-singh",
        "Equation 34",
        r"The most probable return obeys $ds/dv + \tilde\alpha = 0$, as the paper says. For rewards other "
        r"than its uniform ones there can be several roots, and the one that maximises $s(v) + \tilde\alpha "
        r"v$ counts. With standard normal rewards and $\gamma = 0.99$ the learning curve then jumps.",
        ("saul-singh.learning-root.printed", "saul-singh.learning-root.corrected"),
    ),
)
