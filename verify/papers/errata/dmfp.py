"""Errors in Stamatescu's Sections 1 to 4, Appendix A and B.26."""

from derivata.verify.claim import Erratum

_SYMBOLS = {"A": r"|\mathcal{A}|", "nu_rho": r"\sigma_\rho^2", "nu": r"\nu^n", "alpha_0": r"\sum_t \alpha_t"}
_EXTRAPOLATED = _SYMBOLS | {"N": ""}
_NEXT_VARIANCE = (
    r"\nu_{sa}^{n+1} = \sigma_{\rho_{sa}}^2 + \beta^2 \sum_{s', s''} C_{s', s''|sa}\, "
    r"\mathbb{E}\big[\max_{a'} Q^n(s', a') \max_{a''} Q^n(s'', a'')\big]"
)
_MEAN_I, _MEAN_J = (rf"\frac{{\alpha_{index}}}{{\sum_t \alpha_t}}" for index in "ij")
_VARIANCE = rf"\mathrm{{Var}}[p_i] = {_MEAN_I} \Big(1 - {_MEAN_I}\Big)"
_COVARIANCE = rf"\mathrm{{Cov}}[p_i, p_j] = -{_MEAN_I} {_MEAN_J}"
_CONSTANTS = (
    r"By A.13 and A.14, $b = b_{|\mathcal{A}|}$ solves $b \sqrt{2\pi}\, e^{b^2/2} = |\mathcal{A}|$, and "
    r"$a_{|\mathcal{A}|} = b/(b^2 + 1)$."
)
_DIVISOR = r"\, \boxed{\frac{1}{1 + \sum_t \alpha_t}}"

ERRATA = {
    "dmfp.gaussianity.printed": Erratum(
        "result",
        title="Q-values do not become Gaussian",
        background=r"A Q-value is a reward plus the discounted transition term $\sum_{s'} P_{s'|sa} "
        r"\max_{a'} Q_{s'a'}$. Under the $1/N$ prior the row $P_{\cdot|sa}$ is Dirichlet, with a weight of "
        "$1/N$ on each of the $N$ states.",
        printed="As $N$ grows, a central limit theorem makes the transition term Gaussian, and with it each "
        "Q-value.",
        should_read="The transition term tends to the mean of a Dirichlet process. That keeps 94% of the "
        "skewness of the values that it averages, however large $N$ is.",
        text="The weights of a row add up to 1, so a sampled row puts nearly all its probability on a few "
        "states. The sum has only a few terms that matter, and no central limit theorem applies.",
        witness="Solve sampled MDPs with standard normal rewards at <point>. Extrapolated to infinite $N$, "
        "the skewness of <part> is <left>, where a Gaussian has <right>.",
        symbols=_EXTRAPOLATED,
        changes="The central claim becomes an approximation. It is a good one with Gaussian rewards, which "
        "mask most of the skewness: at infinite $N$, with the 20 actions and the discount of Figure 6.1, it "
        "costs under 1% of a Q-value's mean (claim dmfp.limit-law.fixed-point).",
        corrected_by="dmfp.gaussianity.corrected",
    ),
    "dmfp.policy-evaluation.printed": Erratum(
        "result",
        follows="dmfp.gaussianity.printed",
        title="Nor are a fixed policy's Q-values Gaussian",
        printed="The results hold for the evaluation of a fixed policy too.",
        should_read="The recursions for the mean and variance do, at infinite $N$ under the $1/N$ prior. The "
        "Gaussian law does not.",
        text="The sum of a row's squared probabilities stays random, so the excess kurtosis is positive at "
        "every positive discount.",
        witness="Let the policy take one fixed action in each state, in sampled MDPs with normal rewards "
        "and <point>. Extrapolated to infinite $N$, the excess kurtosis is <left>. A Gaussian has <right>.",
        symbols=_SYMBOLS,
        corrected_by="dmfp.policy-evaluation.corrected",
    ),
    "dmfp.independence.printed": Erratum(
        "result",
        title="Q-values are not independent once transitions have been observed",
        background="The paper derives independence under the $1/N$ prior, where it holds in the limit. "
        "Its derivation admits unlike posteriors only if they differ by terms of smaller order in $N$ "
        "(Sections 5.2 and B.2), and Section 7 warns that well-known transitions may shrink the effective "
        "number of states. Sections 1.1 and A.2 state independence without those limits.",
        printed="As the number of states $N$ grows, the Q-values of different state-action pairs become "
        "independent, for unlike Dirichlet posteriors too.",
        should_read="Two pairs that have each been seen $n$ times to reach a state of value $V$ keep the "
        r"covariance $\beta^2\, \mathrm{Var}[V]\, n^2/(n + 1)^2$ at infinite $N$, where $\beta$ is the "
        "discount.",
        text="Pairs that lead to the same state share the uncertainty in its value. Independence needs "
        "transition probabilities that are spread over many states. An observed transition is outside the "
        "paper's limits, so the witness refutes those two statements, and not the derivation.",
        witness="Put the states on a ring, with standard normal rewards. After the $1/N$ prior, both actions "
        "of each have been seen $n$ times to lead to the next. Take <point>. Extrapolated to infinite $N$, "
        "the covariance of a state's two Q-values is <left>. Independence gives <right>.",
        symbols=_EXTRAPOLATED,
        changes="The theory describes the prior, and not an agent that has learned. There it can understate "
        "the variance of a Q-value.",
        corrected_by="dmfp.independence.corrected",
    ),
    "dmfp.variance-recursion.printed": Erratum(
        "result",
        title="The Gumbel scale must be squared",
        background=r"This is the closed recursion for the variance $\nu^n$ of a Q-value at iteration $n$, "
        r"under the $1/N$ prior, with discount $\beta$ and reward variance $\sigma_\rho^2$. The best of "
        r"$|\mathcal{A}|$ actions is given a Gumbel law of scale $a_{|\mathcal{A}|} \sqrt{\nu^n}$. "
        + _CONSTANTS,
        printed=r"$\nu^{n+1} = \sigma_\rho^2 + \beta^2 \frac{\pi^2}{12} \nu^n \boxed{a_{|\mathcal{A}|}}$",
        should_read=r"$\nu^{n+1} = \sigma_\rho^2 + \beta^2 \frac{\pi^2}{12} \nu^n "
        r"\boxed{a_{|\mathcal{A}|}^2}$",
        text=r"The variance of a Gumbel law is $\pi^2/6$ times the square of its scale. Averaging over a "
        "row of the $1/N$ prior halves it, so the 12 is right.",
        witness=r"At <point>, the Gumbel law gives $\nu^{n+1}$ = <left>, and the printed form <right>.",
        symbols=_SYMBOLS,
        changes=r"The mean follows 4.3, $\mu^{n+1} = \mu_\rho + \beta (\mu^n + \sqrt{\nu^n}\, (b + "
        r"a_{|\mathcal{A}|} \gamma_{\mathrm{EM}}))$, with the mean reward $\mu_\rho$ and Euler's constant "
        r"$\gamma_{\mathrm{EM}}$. "
        "With 20 actions, a discount of 0.9 and standard normal rewards (our choice), the fixed "
        "point moves from mean 21.25 and variance 1.403 to 19.17 and 1.142. The stability result of Section "
        "4.3 holds in both forms.",
        corrected_by="dmfp.variance-recursion.corrected",
    ),
    "dmfp.variance-update.printed": Erratum(
        "result",
        title="The update of the variance drops a term",
        background=r"This gives the variance $\nu_{sa}^{n+1}$ of the next iterate of a Q-value, for any "
        r"posterior. The transition probabilities have the means $\bar P_{s'|sa}$ and the covariances "
        r"$C_{s', s''|sa}$; $\beta$ is the discount and $\sigma_{\rho_{sa}}^2$ the reward's variance.",
        printed=f"${_NEXT_VARIANCE}$",
        should_read=rf"${_NEXT_VARIANCE} \boxed{{+ \beta^2 \sum_{{s'}} \bar P_{{s'|sa}}^2\, "
        r"\mathrm{Var}\big[\max_{a'} Q^n(s', a')\big]}$",
        text="The step from A.9 to A.10 counts the uncertainty in the transitions, and leaves out what the "
        "uncertainty in the next states' values adds by itself.",
        witness=r"Let $\beta = 0.9$, with known rewards and $N$ states whose values are independent, of mean "
        "0 and variance 1. After the $1/N$ prior, a pair has been seen $k$ times to reach one of them. At "
        "<point>, the variance is <left>, and the printed form gives <right>.",
        symbols={"n": "k"},  # The paper's n is the iteration.
        changes="Under the $1/N$ prior the term is of order $1/N$, so the closed recursion 4.4 loses "
        "nothing. Once a transition has been observed it is of order 1, and with known transitions it "
        "is all that the next states contribute.",
        corrected_by="dmfp.variance-update.corrected",
        stops_at=("4.4", "A.12"),
    ),
    "dmfp.dirichlet-variance.printed": Erratum(
        "contained",
        title="The Dirichlet variance lacks a divisor",
        background=r"The probabilities $p_i$ have a Dirichlet law with the weights $\alpha_i$.",
        printed=f"${_VARIANCE}$",
        should_read=f"${_VARIANCE}{_DIVISOR}$",
        text="The variance must shrink as the total weight grows.",
        witness="At <point>, the variance is <left>, and the printed form gives <right>.",
        symbols=_SYMBOLS | {"alpha_r": r"\sum_{t \ne i} \alpha_t"},
        changes="Nothing. A.2 has the divisor, and the paper goes on from A.2.",
        corrected_by="dmfp.dirichlet-variance.corrected",
        stops_at=("A.2",),
    ),
    "dmfp.dirichlet-covariance.printed": Erratum(
        "contained",
        follows="dmfp.dirichlet-variance.printed",
        title="So does the covariance",
        printed=f"${_COVARIANCE}$",
        should_read=f"${_COVARIANCE}{_DIVISOR}$",
        text="It too must be divided by one plus the total weight.",
        witness="At <point>, the covariance is <left>, and the printed form gives <right>.",
        symbols=_SYMBOLS,
        corrected_by="dmfp.dirichlet-covariance.corrected",
        stops_at=("A.2",),
    ),
    "dmfp.dirichlet-matrix.printed": Erratum(
        "contained",
        title="The Dirichlet covariance matrix lacks a factor and a square",
        background="This is the covariance of the probabilities of moving to $s'$ and to $s''$, under the "
        r"Dirichlet weights $\alpha_{t|sa}$. Their means are $\bar P_{s'|sa} = \alpha_{s'|sa} / \sum_t "
        r"\alpha_{t|sa}$.",
        printed=r"$C_{s', s''|sa} = \frac{\delta_{s's''} - \dfrac{\alpha_{s'|sa} \alpha_{s''|sa}}"
        r"{\boxed{\textstyle\sum_t \alpha_{t|sa}}}}{1 + \sum_t \alpha_{t|sa}}$",
        should_read=r"$C_{s', s''|sa} = \frac{\delta_{s's''} \boxed{\bar P_{s'|sa}} - "
        r"\dfrac{\alpha_{s'|sa} \alpha_{s''|sa}}{\boxed{\textstyle(\sum_t \alpha_{t|sa})^2}}}"
        r"{1 + \sum_t \alpha_{t|sa}}$",
        text="The numerator is the covariance of one draw from the mean probabilities, so both of its terms "
        "are made of those means.",
        witness="At <point>, the covariance is <left>, and the printed form gives <right>.",
        symbols={
            "alpha_0": r"\sum_t \alpha_{t|sa}",
            "alpha_i": r"\alpha_{s'|sa}",
            "alpha_j": r"\alpha_{s''|sa}",
            "delta": r"\delta_{s's''}",
        },
        changes="Nothing. The special case B.28, which the paper uses, is right.",
        corrected_by="dmfp.dirichlet-matrix.corrected",
        stops_at=("B.27", "B.28"),
    ),
    "dmfp.constants-increase.printed": Erratum(
        "contained",
        title="The Gumbel scale does not rise with the number of actions",
        background=r"The largest of $|\mathcal{A}|$ standard normals is given a Gumbel law, of location "
        r"$b_{|\mathcal{A}|}$ and scale $a_{|\mathcal{A}|}$. " + _CONSTANTS,
        printed="Both constants rise with the number of actions.",
        should_read="The location rises. The scale peaks between 4 and 5 actions, and then falls to 0.",
        text="The ratio $b/(b^2 + 1)$ falls once $b$ has passed 1.",
        witness="At <point> the scale is <right>, and with one more action it is <left>.",
        symbols=_SYMBOLS,
        changes="Nothing rests on the sentence.",
        corrected_by="dmfp.constants-increase.corrected",
    ),
    "dmfp.q-value.printed": Erratum(
        "slip",
        title="The discounted sum must start at time 0",
        background=r"This defines the Q-value of a policy $\pi$, from the rewards $r$ and the discount "
        r"$\beta$.",
        printed=r"$Q^\pi(s, a) = \mathbb{E}\Big[\sum_{\boxed{t=1}}^\infty \beta^t r_{s_t a_t} \mid \pi, "
        r"s_0 = s, a_0 = a\Big]$",
        should_read=r"$Q^\pi(s, a) = \mathbb{E}\Big[\sum_{\boxed{t=0}}^\infty \beta^t r_{s_t a_t} \mid \pi, "
        r"s_0 = s, a_0 = a\Big]$",
        text="The printed sum leaves out the first reward, which the Bellman equation 3.1 counts.",
        witness="Take two states with the rewards $r_1$ and $r_2$, which are left with the probabilities $p$ "
        "and $q$. At <point>, the Bellman equation gives the first the value <left>, and the printed sum "
        "<right>.",
        changes="Nothing. The rest of the paper works from 3.1.",
        corrected_by="dmfp.q-value.corrected",
        stops_at=("3.1",),
    ),
}
