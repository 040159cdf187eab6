"""Errors in Stamatescu's generating functional: Section 5, and B.1 to B.23."""

from derivata.verify.claim import Erratum

_SYMBOLS = {
    "Sbar": r"\bar S",
    "nu_S": r"\sigma_S^2",
    "nu_W": r"\mathrm{Var}[W]",
    "nu_rho": r"\sigma_\rho^2",
    "q": "Q^{n+1}",
    "Q_n": "Q^n",
    "jtilde": r"\tilde j",
    "K": "M - 1",
    "x": r"\tilde Q",
    "m": r"\Theta_3",
    "C": r"\Theta_1",
    "V_own": r"\phi(Q_{sa}^n)",
    "phi_n": r"\langle \phi(n) \rangle",
    "phi_m": r"\langle \phi(m) \rangle",
    "phi_nm": r"\langle \phi(n) \phi(m) \rangle",
    "Theta_2": r"\tilde\Theta_2",
    "Theta_4": r"\tilde\Theta_4",
    "Theta_6": r"\tilde\Theta_6",
}
_NEXT_VALUE = "Let $W$ be normal with mean 0, and $V$ the mean value of the next state. Restore the discount"
_OWN_STATE, _NEXT_STATE = (
    rf"\rho_{{sa}} - \sum_{{s'}} P_{{s'|sa}}\, \phi(\boxed{{Q_{{{index}}}^n}})" for index in ("sa", "s':")
)
_INTEGRAL = r"\int dS\, \mathcal{N}(\bar S_{sa}, \sigma_{S_{sa}}^2) \exp(-S)"
_ITERATIONS = r"\sum_{n=1}^{M-1} \sum_{m=1}^{M-1} \sum_{sa}"
_RESPONSE_TERM = r"\tilde Q_{sa}(n)\, \Theta_1(m, n)\, \tilde Q_{sa}(m)"
_ACTION = (
    r"\Theta_1(n, m) \tilde\Theta_2(n, m) - N \Theta_3(m) \tilde\Theta_4(m) "
    r"+ N \ln Z[\Theta_1, \Theta_2, \Theta_3, \Theta_4] \Big] = 0"
)
_VARY = r"\frac{\delta}{\delta \Theta_{\{1,2,3,4\}}} \Big["
_COVARIANCE = (
    r"\langle \phi(Q_{s'}(n)) \phi(Q_{s'}(m)) \rangle_{\Theta^*} "
    r"- \langle \Theta_3(n) \Theta_5(m) \rangle_{\Theta^*}"
)
_CONSTRAINT = r"\Theta_1(n, m) + \Big(\sum_{s'} \phi(Q_{s'}(n)) \phi(Q_{s'}(m)) - \cdots \Big) \Big) \Big]"
_FIELD = (
    r"The auxiliary field $\Theta_1(n, m)$ is defined in B.14 as half the covariance, over the $N$ states, "
    r"of a state's value $\phi$ at the iterations $n$ and $m$."
)

ERRATA = {
    "dmfp.gaussian-coupling.printed": Erratum(
        "result",
        follows="dmfp.gaussianity.printed",
        title="The generating functional takes the same step",
        background=r"It needs the mean of $e^{-S}$, where $S = \sum_{s'} P_{s'|sa} u_{s'}$ and the $u_{s'}$ "
        "are fixed numbers.",
        printed="For large $N$, $S$ may be given the normal law of the same mean and variance.",
        should_read="That keeps two cumulants of $S$. With weights of $1/N$ the others do not shrink as $N$ "
        "grows.",
        text="If $u$ is $t$ at half of the states and 0 at the rest, then $S/t$ has the arcsine law, "
        "Beta(1/2, 1/2), for every even $N$.",
        witness="At <point>, the mean of $e^{-S}$ is <left>, and the normal law gives <right>.",
        corrected_by="dmfp.gaussian-coupling.corrected",
        stops_at=("B.17",),
    ),
    "dmfp.gaussian-integral.printed": Erratum(
        "contained",
        title="The Gaussian integral loses a sign and a half",
        background="The average over the transition probabilities is reduced to the mean of $e^{-S}$, for a "
        r"normal $S$ of mean $\bar S_{sa}$ and variance $\sigma_{S_{sa}}^2$.",
        printed=rf"${_INTEGRAL} = \exp\big(\bar S_{{sa}} + \sigma_{{S_{{sa}}}}^2\big)$",
        should_read=rf"${_INTEGRAL} = \exp\big(\boxed{{-}} \bar S_{{sa}} + \boxed{{\tfrac12}} "
        r"\sigma_{S_{sa}}^2\big)$",
        text="It is the normal law's moment generating function at $-1$.",
        witness="At <point>, the integral is <left>, and the printed form gives <right>.",
        symbols=_SYMBOLS,
        changes="The signs are right again by B.18, but the half never returns. That would double the "
        "variance that the transitions add at the saddle point, which the paper does not print. B.21 and "
        "B.23 do not depend on it, and the recursions of Section 4 are derived apart from it.",
        corrected_by="dmfp.gaussian-integral.corrected",
        stops_at=("B.17",),
    ),
    "dmfp.averaged-coupling.printed": Erratum(
        "contained",
        follows="dmfp.gaussian-integral.printed",
        title="The averaged exponent takes that result with both signs reversed",
        printed=r"$\exp\big[\cdots - (\bar S_{sa} \boxed{+} \sigma_{S_{sa}}^2) + \cdots \big]$",
        should_read=r"$\exp\big[\cdots - (\bar S_{sa} \boxed{- \tfrac12} \sigma_{S_{sa}}^2) "
        r"+ \cdots \big]$",
        text="The term must be the logarithm of that integral, and is printed as minus the exponent of "
        "5.6. That puts the mean's sign right and the variance's wrong, so mending 5.6 alone does not mend "
        "it.",
        witness="At <point>, the logarithm of the integral is <left>, and the printed term is <right>.",
        symbols=_SYMBOLS,
        corrected_by="dmfp.averaged-functional.corrected",
        stops_at=("B.17",),
    ),
    "dmfp.single-site.printed": Erratum(
        "contained",
        follows="dmfp.gaussian-integral.printed",
        title="The half is still missing once the auxiliary fields are in place",
        background=r"There $\sigma_{S_{sa}}^2$ is written with the field $\Theta_1$ and the response fields "
        r"$\tilde Q$, which are the Fourier variables of the iterates.",
        printed=rf"$\exp\Big[{_ITERATIONS} {_RESPONSE_TERM} + \cdots \Big]$",
        should_read=rf"$\exp\Big[\boxed{{\tfrac12}} {_ITERATIONS} {_RESPONSE_TERM} + \cdots \Big]$",
        text="The term must be half of that variance.",
        witness=r"Take one pair, and restore the discount: this term gains a factor $\beta^2$, and the "
        r"others are $\frac12 \sigma_\rho^2 (\sum_n \tilde Q(n))^2 - \sum_n (\mu_\rho + \beta \Theta_3(n)) "
        r"\tilde Q(n)$. At <point>, the exponent is <left>, and with the printed term it is <right>.",
        symbols=_SYMBOLS,
        corrected_by="dmfp.single-site.corrected",
        stops_at=("B.17",),
    ),
    "dmfp.varied-action.printed": Erratum(
        "result",
        title="The saddle-point condition loses a factor of 2",
        background=_FIELD + r" The saddle point of the action B.17 fixes it and the other fields $\Theta$.",
        printed=rf"${_VARY}-\boxed{{N}} {_ACTION}$",
        should_read=rf"${_VARY}-\boxed{{2N}} {_ACTION}$",
        text="The action B.17 has $2N$ in this term. We take the other terms of B.17 that B.19 leaves out to "
        "be understood, since B.21 and B.22 use them.",
        witness=r"Without $\ln Z$, the action per state is $-2 \Theta_1 \tilde\Theta_2 - \tilde\Theta_2 "
        r"\Theta_3 \Theta_5 - \Theta_3 \tilde\Theta_4 - \Theta_5 \tilde\Theta_6$. At <point>, that is "
        "<left>, and with the printed factor it is <right>.",
        symbols=_SYMBOLS | dict.fromkeys(("phi_n", "phi_m", "phi_nm"), ""),
        changes=r"It doubles $\Theta_1$ in B.21, one of the formulas with which the derivation ends. With "
        "the half that B.7 loses, the variance that the transitions add would be four times too large. With "
        "both mended and the discount restored, the saddle point gives back the corrected 4.4.",
        corrected_by="dmfp.action",
        stops_at=("B.22", "B.23"),
    ),
    "dmfp.covariance-field.printed": Erratum(
        "result",
        follows="dmfp.varied-action.printed",
        title="So the field comes out twice too large",
        printed=rf"$\Theta_1(n, m) = {_COVARIANCE}$",
        should_read=rf"$\Theta_1(n, m) = \boxed{{\tfrac12}} \big({_COVARIANCE}\big)$",
        text=r"Here $\Theta_3$ and $\Theta_5$ are the mean values at the two iterations, so the printed "
        "form is the whole covariance.",
        witness="At <point>, the definition B.14 gives <left>, and the printed form <right>.",
        symbols=_SYMBOLS,
        corrected_by="dmfp.covariance-field.corrected",
    ),
    "dmfp.averaged-functional.printed": Erratum(
        "contained",
        title="A reward is averaged as if it were drawn afresh at each iteration",
        background=r"This term of the generating function's exponent comes from the average over a reward of "
        r"variance $\sigma_{\rho_{sa}}^2$. The response field $\tilde Q_{sa}^n$ is the Fourier variable of "
        "iteration $n$.",
        printed=r"$\sum_{sa} \frac{\sigma_{\rho_{sa}}^2}{2} \boxed{\sum_{n=1}^{M-1} (\tilde Q_{sa}^n)^2}$",
        should_read=r"$\sum_{sa} \frac{\sigma_{\rho_{sa}}^2}{2} "
        r"\boxed{\Big(\sum_{n=1}^{M-1} \tilde Q_{sa}^n\Big)^2}$",
        text="A reward is drawn once and acts at every iteration, so its variance multiplies the square of "
        "a sum. In B.12 and B.18 the field has no index of iteration, and we read it there as that sum.",
        witness=r"Take one pair. Its mean reward adds $-\mu_\rho \sum_n \tilde Q^n$. Its transitions add "
        r"$\frac12 \sigma_S^2 - \bar S$, which 5.7 misprints too, as shown above. At <point>, the exponent "
        "is <left>, and with only the reward's term as printed it is <right>.",
        symbols=_SYMBOLS,
        changes="It would lose the reward's part of the correlation between iterates. The paper says that "
        "iterates are correlated, which holds, and prints no formula for it.",
        corrected_by="dmfp.averaged-functional.corrected",
    ),
    "dmfp.noisy-iteration.printed": Erratum(
        "contained",
        title="The noisy iteration lacks the discount",
        background=r"Section 5 studies Q-value iteration with an added noise $W$. The reward is $\rho$, the "
        r"transition probabilities are $P$, and $\phi(Q_{s':}^n)$ is the largest Q-value of the state $s'$.",
        printed=r"$Q_{sa}^{n+1} = \rho_{sa} + \sum_{s'} P_{s'|sa}\, \phi(Q_{s':}^n) + W_{sa}^n$",
        should_read=r"$Q_{sa}^{n+1} = \rho_{sa} + \boxed{\beta} \sum_{s'} P_{s'|sa}\, \phi(Q_{s':}^n) "
        r"+ W_{sa}^n$",
        text=r"Q-value iteration, 3.1, has the discount $\beta$.",
        witness="Let a pair lead to a state of value $V_1$ with probability $p$, and else to one of value "
        "$V_2$, so that the mean is $V$. At <point>, the next iterate is <left>, and the printed form gives "
        "<right>.",
        symbols=_SYMBOLS,
        changes="The discount stays missing to the end of Appendix B. That would change a Q-value's mean and "
        r"variance at the saddle point, which the paper does not print. Reading $\phi$ as $\beta$ times the "
        "maximum restores it everywhere, and the other errata read it so.",
        corrected_by="dmfp.noisy-iteration.corrected",
        stops_at=("B.17",),
    ),
    "dmfp.trajectory-density.printed": Erratum(
        "slip",
        title="The maximum is taken at the wrong state",
        background="This delta function makes each iterate $Q_{sa}^{n+1}$ follow from the one before, with "
        r"the reward $\rho$ and the noise $W$. The function $\phi$ gives a state's value.",
        printed=rf"$\delta\Big(Q_{{sa}}^{{n+1}} - {_OWN_STATE} - W_{{sa}}^n\Big)$",
        should_read=rf"$\delta\Big(Q_{{sa}}^{{n+1}} - {_NEXT_STATE} - W_{{sa}}^n\Big)$",
        text="The value is that of the next state $s'$, as in 5.1. As printed, the transition probabilities "
        "add up to 1 and drop out.",
        witness=_NEXT_VALUE + ". At <point>, the density of the next iterate is "
        "<left>, and the printed form gives <right>.",
        symbols=_SYMBOLS,
        changes="Nothing. Appendix B has the right index.",
        corrected_by="dmfp.trajectory-density.corrected",
        stops_at=("5.7",),
    ),
    "dmfp.response-field.printed": Erratum(
        "slip",
        title="The noise remains after it has been averaged out",
        background="The second line of 5.3 writes the density of the iterates as an integral over Fourier "
        r"variables $\tilde Q$. The average over the noise $W$ gives the factor $Z_W(x) = "
        r"\mathbb{E}\, e^{xW} = e^{\mathrm{Var}[W]\, x^2/2}$.",
        printed=rf"$\exp\Big[\tilde Q_{{sa}}^n \Big(Q_{{sa}}^{{n+1}} - {_OWN_STATE} \boxed{{- W_{{sa}}^n}}"
        r"\Big)\Big] Z_W(-\tilde Q_{sa}^n)$",
        should_read=rf"$\exp\Big[\tilde Q_{{sa}}^n \Big(Q_{{sa}}^{{n+1}} - {_NEXT_STATE}\Big)\Big] "
        r"Z_W(-\tilde Q_{sa}^n)$",
        text=r"Once $Z_W$ is there, $W$ must leave the exponent. The index of $\phi$ is the slip of 5.2.",
        witness=_NEXT_VALUE + " and the index. At <point>, the density of the next iterate is <left>, and "
        "with $W$ left in it is <right>.",
        symbols=_SYMBOLS,
        changes="Nothing. The noise is gone from 5.5.",
        corrected_by="dmfp.trajectory-density.corrected",
        stops_at=("5.5",),
    ),
    "dmfp.path-integral.printed": Erratum(
        "slip",
        title="The path integral has the present iterate in place of the next",
        background="In the exponent of the generating function, this term ties each iterate to the one "
        r"before. The sources add $j\, Q^{n+1} + \tilde j\, \tilde Q^n$ to it, and the noise $W$ adds "
        r"$\mathrm{Var}[W]\, (\tilde Q^n)^2/2$. The exponential is integrated over $\tilde Q^n/(2\pi i)$, "
        "along the imaginary axis.",
        printed=rf"$\tilde Q_{{sa}}^n \Big(\boxed{{Q_{{sa}}^n}} - {_OWN_STATE}\Big)$",
        should_read=rf"$\tilde Q_{{sa}}^n \Big(\boxed{{Q_{{sa}}^{{n+1}}}} - {_NEXT_STATE}\Big)$",
        text="As printed, nothing confines the last iterate, and its integral diverges. The index of "
        r"$\phi$ is the slip of 5.2.",
        witness=_NEXT_VALUE + " and the index. At <point>, that integral is <left>, and the printed form "
        "gives <right>.",
        symbols=_SYMBOLS,
        changes="Nothing. B.3 has the right iterate.",
        corrected_by="dmfp.path-integral.corrected",
        stops_at=("5.6",),
    ),
    "dmfp.field-insertion.printed": Erratum(
        "slip",
        title="The delta function for the first auxiliary field loses a factor of 2",
        background=_FIELD + r" An integral of this factor over $\tilde\Theta_2$ is to enforce that.",
        printed=rf"$\exp\Big[\tilde\Theta_2(n, m) \Big(-\boxed{{N}} {_CONSTRAINT}$",
        should_read=rf"$\exp\Big[\tilde\Theta_2(n, m) \Big(-\boxed{{2N}} {_CONSTRAINT}$",
        text="As printed, it ties the field to the whole covariance.",
        witness="At <point>, the definition gives <left>, and the printed form <right>.",
        symbols=_SYMBOLS,
        changes="Nothing. The displays before and after it have $2N$, and so does B.17.",
        corrected_by="dmfp.action",
        stops_at=("B.17",),
    ),
}
