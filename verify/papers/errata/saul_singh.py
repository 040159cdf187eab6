"""Errors in Saul and Singh's paper."""

from derivata.verify.claim import Erratum

_SYMBOLS = {"muhat": r"\hat\mu", "vhat": r"\hat v"}
_FERMI = r"{1 + e^{\hat\mu + \hat v r_i/(1 - \gamma + \gamma\mu)}}"
_RETURN_SUM = rf"\sum_i \frac{{r_i (1 - \gamma + \gamma\mu)^{{-1}}}}{_FERMI}"
_PER_STATE = r"\boxed{\frac{1}{N}}"
_COMPARED = "At <point>, the derivative of $h$ is <left>, and the printed right side is <right>."
_EQUAL_REWARDS = f"Give every state the reward $r$. {_COMPARED}"
_STEP_INTEGRAL = r"(1 - \gamma) v \approx \int dr\, \rho(r) (r - \gamma v) \Theta(r - \gamma v)"
_CORRECTION = r"\frac{\pi^2 \rho(\gamma v)}{6 \phi^2}"

ERRATA = {
    "saul-singh.sommerfeld.printed": Erratum(
        "contained",
        title="The Sommerfeld correction has the wrong sign",
        background=r"Near the best return, the parameter $\phi$ that fixes the entropy at the return $v$ is "
        r"large, and its equation is expanded in $1/\phi^2$. The discount is $\gamma$, the rewards have the "
        r"density $\rho$, and $\Theta$ is the unit step.",
        printed=rf"${_STEP_INTEGRAL} \boxed{{+}} {_CORRECTION}$",
        should_read=rf"${_STEP_INTEGRAL} \boxed{{-}} {_CORRECTION}$",
        text=r"Smoothing the step takes weight from the rewards above $\gamma v$ and gives it to those "
        r"below. Both lower the integral. With the printed sign, no real $\phi$ solves the equation below "
        "the best return.",
        witness="At <point>, the correction is <left>, and the printed form gives <right>.",
        symbols={"rho": r"\rho(\gamma v)"},
        changes="Nothing. The paper takes only the leading term and the power of "
        r"$\phi$ from it, so the square-root law (19) and the best return (20) stand.",
        corrected_by="saul-singh.sommerfeld.corrected",
        stops_at=("19", "20"),
    ),
    "saul-singh.shell-peak.printed": Erratum(
        "slip",
        title="The typical return is an argmax, not a maximum",
        background="Of the policies that differ from the best in a fraction $f$ of the $N$ states, about "
        "$e^{N s_f(v)}$ have the return $v$. Nearly all have the typical return $v_f$.",
        printed=r"$v_f = \boxed{\max_v}\, s_f(v)$",
        should_read=r"$v_f = \boxed{\mathop{\mathrm{arg\,max}}_v}\, s_f(v)$",
        text="The typical return is where the entropy peaks. The height of the peak is the binary entropy of "
        "$f$, which is no return.",
        witness="Let the rewards be uniform on $[-1, 1]$, as in (18). At <point>, the typical return is "
        "<left>, and the printed form gives <right>.",
        changes="Nothing. The sentence before it has the argmax, and (26) is right.",
        corrected_by="saul-singh.shell-peak.corrected",
        stops_at=("26",),
    ),
    "saul-singh.saddle-fraction.printed": Erratum(
        "slip",
        title="The saddle-point equations lack a factor of $1/N$",
        background="The entropy is the value of an exponent $h$, (39), at its saddle point. Its variables "
        r"are the fraction $\mu$ of states that a policy stays in, and the multipliers $\hat\mu$ and "
        r"$\hat v$ of that fraction and of the return $v$. The $N$ states have the rewards $r_i$, and "
        r"$\gamma$ is the discount. This is the derivative by $\hat\mu$.",
        printed=rf"$0 = \mu - \sum_i \frac{{1}}{_FERMI}$",
        should_read=rf"$0 = \mu - {_PER_STATE} \sum_i \frac{{1}}{_FERMI}$",
        text="The sum over states has the factor $1/N$ in $h$, and keeps it in each derivative. The paper "
        "gives each right side as a derivative of $h$, so we compare the two, at any point.",
        witness=_EQUAL_REWARDS,
        symbols=_SYMBOLS,
        changes="Nothing. The paper goes on from the right form, so the entropy (17) stands.",
        corrected_by="saul-singh.saddle-fraction.corrected",
        stops_at=("17", "46"),
    ),
    "saul-singh.saddle-return.printed": Erratum(
        "slip",
        follows="saul-singh.saddle-fraction.printed",
        title=r"So does the derivative by $\hat v$",
        printed=f"$0 = v - {_RETURN_SUM}$",
        should_read=f"$0 = v - {_PER_STATE} {_RETURN_SUM}$",
        text="Its sum too must be divided by $N$.",
        witness=_EQUAL_REWARDS,
        symbols=_SYMBOLS,
        corrected_by="saul-singh.saddle-return.corrected",
        stops_at=("17", "46"),
    ),
    "saul-singh.saddle-multiplier.printed": Erratum(
        "slip",
        title="The third saddle-point equation has the wrong power",
        background=r"This is the derivative of the exponent $h$ by $\mu$, in the notation of (40) above.",
        printed=r"$0 = \hat\mu + \sum_i \frac{\gamma \hat v r_i (1 - \gamma + \gamma\mu)^{\boxed{-1}}}"
        rf"{_FERMI}$",
        should_read=rf"$0 = \hat\mu + {_PER_STATE} \sum_i "
        rf"\frac{{\gamma \hat v r_i (1 - \gamma + \gamma\mu)^{{\boxed{{-2}}}}}}{_FERMI}$",
        text=r"The exponent holds $(1 - \gamma + \gamma\mu)^{-1}$, whose derivative has the power $-2$. The "
        "missing $1/N$ is the slip of (40). As there, we compare the right side with the derivative.",
        witness=f"Restore the $1/N$, and give every state the reward $r$, so that $N$ drops out. {_COMPARED}",
        symbols=_SYMBOLS,
        changes="Nothing. The entropy (17) follows from the right form.",
        corrected_by="saul-singh.saddle-multiplier.corrected",
        stops_at=("17", "46"),
    ),
}
