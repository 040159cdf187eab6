"""Expectations in closed form, or as integrals over one variable."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

import sympy as sp

from derivata.verify.judge.probability.kinks import roots, switches
from derivata.verify.judge.probability.model import OutOfReach, Source, sources_of, symbols_of

_KINKED = (sp.Max, sp.Min, sp.Abs, sp.Piecewise, sp.sign, sp.Heaviside)
_WAVES = (sp.sin, sp.cos, sp.sinh, sp.cosh)


@dataclass
class Reduction:
    """Takes expectations exactly, and keeps what must be positive for the formulas that it used."""

    sources: list[Source]
    conditions: set[sp.Expr] = field(default_factory=set)
    terms: int = 0  # The most terms that one expectation was split into; their divergences may cancel.

    def mean(self, expr: sp.Expr) -> sp.Expr:
        """E(expr), by linearity, independence and the laws' transforms."""
        expr = self._merge_normals(self._unfold_pairs(self._share_gammas(self._compare_gammas(expr))))
        before = set(self.conditions)
        single = len(sources_of(expr, self.sources)) == 1
        try:
            return self._termwise(expr, integrate=not single)
        except OutOfReach:
            self.conditions = before
            return self._integral(expr)

    def _termwise(self, expr: sp.Expr, integrate: bool) -> sp.Expr:
        random = symbols_of(self.sources)
        kinks = {node: sp.Dummy(real=True) for node in expr.atoms(*_KINKED) if node.has(*random)}
        smooth = expr.xreplace(kinks)
        waves = smooth.replace(
            lambda f: isinstance(f, _WAVES) and f.has(*random), lambda f: f.rewrite(sp.exp)
        )
        terms = sp.Add.make_args(sp.expand(waves).xreplace({dummy: node for node, dummy in kinks.items()}))
        self.terms = max(self.terms, len(terms))
        total = sp.Add(*(self._product(term, integrate) for term in terms))
        if total.has(sp.I) and not expr.has(sp.I):
            if total.has(sp.Integral):
                raise OutOfReach("the expectation has no exact form")
            return sp.expand_complex(total).as_real_imag()[0]
        return total

    def _product(self, term: sp.Expr, integrate: bool) -> sp.Expr:
        constant, term = term.as_independent(*symbols_of(self.sources), as_Add=False)
        groups: list[sp.Expr] = []
        for factor in sp.Mul.make_args(term):
            own = self._reach(factor)
            tied = [group for group in groups if self._reach(group) & own]
            groups = [group for group in groups if group not in tied] + [sp.Mul(factor, *tied)]
        for group in groups:
            group = self._merge_normals(group)
            value = self._tabulated(group)
            if value is None and not integrate:
                raise OutOfReach("the expectation has no exact form")
            constant *= self._integral(group) if value is None else value
        return constant

    def _reach(self, expr: sp.Expr) -> set[Source]:
        return {source for source in self.sources if expr.has(*source.symbols)}

    def _tabulated(self, product: sp.Expr) -> sp.Expr | None:
        """E of a product of powers, logarithms and exponentials of one source, from its transforms."""
        used = sources_of(product, self.sources)
        if len(used) != 1:
            return None if used else product
        source = used[0]
        x, (a, b, *_) = source.symbols[0], source.parameters
        powers: dict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.Zero)
        exponent = sp.S.Zero
        constant, product = product.as_independent(*source.symbols, as_Add=False)
        for base, power in (factor.as_base_exp() for factor in sp.Mul.make_args(product)):
            if power.has(*source.symbols):
                exponent += power * sp.log(base)
            else:
                powers[base] += power
        if source.law in ("Beta", "Dirichlet") or (source.law == "Uniform" and (a, b) == (0, 1)):
            parts = source.symbols if source.law == "Dirichlet" else (x, 1 - x)
            weights = (sp.S.One, sp.S.One) if source.law == "Uniform" else source.parameters
            value = self._dirichlet(dict(zip(parts, weights, strict=True)), powers) if exponent == 0 else None
        elif (polynomial := sp.expand(exponent).as_poly(x)) is None:
            value = None
        else:
            value = self._scalar(source, powers, polynomial)
        return None if value is None else constant * value

    def _dirichlet(self, weights: dict[sp.Expr, sp.Expr], powers: dict[sp.Expr, sp.Expr]) -> sp.Expr | None:
        """E prod p_i^k_i = B(a + k)/B(a); a derivative in k_i brings down log p_i."""
        logs = {part: powers.pop(sp.log(part), sp.S.Zero) for part in weights}
        if powers.keys() - weights.keys() or not all(map(_is_count, logs.values())):
            return None
        self.conditions |= {weight + powers[part] for part, weight in weights.items()}
        shifts = {part: sp.Dummy() if logs[part] else sp.S.Zero for part in weights}
        orders = {part: powers[part] + shifts[part] for part in weights}
        value = sp.Mul(*(_rising(weights[part], orders[part]) for part in weights))
        value /= _rising(sp.Add(*weights.values()), sp.Add(*orders.values()))
        for part in filter(logs.get, weights):
            value = value.diff(shifts[part], logs[part]).subs(shifts[part], 0)
        return value

    def _scalar(self, source: Source, powers: dict[sp.Expr, sp.Expr], exponent: sp.Poly) -> sp.Expr | None:
        """E X^k exp(t X + q X^2), with log X for a Gamma and |X| for a Normal."""
        (x,), (a, b) = source.symbols, source.parameters
        k, t, q = powers.pop(x, sp.S.Zero), exponent.nth(1), exponent.nth(2)
        logs = powers.pop(sp.log(x), sp.S.Zero) if source.law == "Gamma" else sp.S.Zero
        s = sp.Dummy()
        if source.law == "Normal" and exponent.is_zero and powers.keys() == {sp.Abs(x)}:
            return self._folded_normal(a, b, k, powers[sp.Abs(x)])
        if powers or exponent.nth(0) != 0 or exponent.degree() > (2 if source.law == "Normal" else 1):
            return None
        if source.law == "Gamma" and _is_count(logs):
            self.conditions |= {a + k, 1 - b * _real_part(t)}
            order = k + s if logs else k
            return (_rising(a, order) * b**order * (1 - b * t) ** (-a - order)).diff(s, logs).subs(s, 0)
        if source.law == "Normal" and k.is_Integer and k < 0:
            self.conditions.add(k + 1)
            return sp.nan
        if not _is_count(k) or logs:
            return None
        if source.law == "Normal":
            spread = 1 - 2 * q * b**2
            self.conditions.add(_real_part(spread))
            transform = sp.exp((q * a**2 + s * a + s**2 * b**2 / 2) / spread) / sp.sqrt(spread)
        elif source.law == "Gumbel":
            self.conditions.add(1 - b * _real_part(t))
            transform = sp.gamma(1 - b * s) * sp.exp(a * s)
        elif t == 0:
            return sp.Add(*(a**i * b ** (k - i) for i in range(k + 1))) / (k + 1)
        elif t.is_zero is False:
            transform = (sp.exp(b * s) - sp.exp(a * s)) / ((b - a) * s)
        else:
            return None
        return transform.diff(s, k).subs(s, t)

    def _folded_normal(self, mean: sp.Expr, sd: sp.Expr, k: sp.Expr, r: sp.Expr) -> sp.Expr | None:
        """E X^k |X|^r."""
        if mean == 0 and _is_count(k):
            self.conditions.add(k + r + 1)
            even = (sp.sqrt(2) * sd) ** (k + r) * sp.gamma((k + r + 1) / 2) / sp.sqrt(sp.pi)
            return even if k.is_even else sp.S.Zero
        if (k, r) == (0, 1):
            z = mean / (sp.sqrt(2) * sd)
            return sd * sp.sqrt(2 / sp.pi) * sp.exp(-(z**2)) + mean * sp.erf(z)
        return None

    def _integral(self, expr: sp.Expr) -> sp.Expr:
        """The integral against a density, for a function of one variable or of one maximum or minimum."""
        used = sources_of(expr, self.sources)
        if len(used) == 1 and used[0].law == "Dirichlet" and len(used[0].symbols) == 2:
            first, second = used[0].symbols
            expr, used = expr.xreplace({second: 1 - first}), [Source((first,), "Beta", used[0].parameters)]
        if any(source.law == "Dirichlet" for source in used) or len({each.support() for each in used}) != 1:
            raise OutOfReach("the expectation has no exact form")
        expr, used = _standardised(expr, used)
        x = used[0].symbols[0]
        if len(used) == 1:
            return _split_integral(expr, x, used[0].support(), _density(used[0], x), _cdf(used[0], x))
        variables, extreme = symbols_of(used), sp.Dummy()
        for kind in (sp.Max, sp.Min):
            inner = expr.xreplace({kind(*variables): extreme})
            if not inner.has(*variables):
                cdfs = [_cdf(source, x) for source in used]
                cdf = sp.Mul(*cdfs) if kind is sp.Max else 1 - sp.Mul(*(1 - each for each in cdfs))
                return _split_integral(inner.xreplace({extreme: x}), x, used[0].support(), cdf.diff(x), cdf)
        raise OutOfReach("the expectation has no exact form")

    def _compare_gammas(self, expr: sp.Expr) -> sp.Expr:
        """Two Gammas of one scale, or two parts of a Dirichlet, compare as a Beta and its complement do."""
        pair = [x for x in symbols_of(self.sources) if expr.has(x)]
        used, tests = sources_of(expr, self.sources), expr.atoms(sp.core.relational.Relational)
        laws = [source.law for source in used]
        gammas = laws == ["Gamma", "Gamma"] and used[0].parameters[1] == used[1].parameters[1]
        if len(pair) != 2 or not (gammas or laws == ["Dirichlet"]):
            return expr
        forms = [(each.lhs - each.rhs).as_poly(*pair) for each in tests if each.has(*pair)]
        outside = expr.xreplace({each: sp.Dummy() > 0 for each in tests}).has(*pair)
        if outside or not all(form is not None and form.is_homogeneous for form in forms):
            return expr
        shapes = tuple(each.parameters[0] for each in used) if gammas else used[0].parameters[:2]
        share = sp.Dummy(positive=True)
        self.sources = [*self.sources, Source((share,), "Beta", shapes)]
        return expr.xreplace({pair[0]: share, pair[1]: 1 - share})

    def _share_gammas(self, expr: sp.Expr) -> sp.Expr:
        """Gammas of one scale are their sum times an independent Dirichlet, which undoes a division by it."""
        gammas = {source.symbols[0]: source for source in self.sources if source.law == "Gamma"}
        divisors = [each.base for each in expr.atoms(sp.Pow) if each.base.is_Add and each.exp.is_negative]
        for total in sorted(divisors, key=sp.default_sort_key):
            if not set(total.args) <= gammas.keys():
                continue
            shapes, scales = zip(*(gammas[x].parameters for x in total.args), strict=True)
            if len(set(scales)) == 1:
                size, *shares = (sp.Dummy(positive=True) for _ in range(len(shapes) + 1))
                parts = Source((size,), "Gamma", (sp.Add(*shapes), scales[0]))
                self.sources = [*self.sources, parts, Source(tuple(shares), "Dirichlet", shapes)]
                split = {x: size * share for x, share in zip(total.args, shares, strict=True)}
                return expr.xreplace({total: size, **split})
        return expr

    def _unfold_pairs(self, expr: sp.Expr) -> sp.Expr:
        """Max(a, b) = (a + b + |a - b|)/2 where a - b is normal, since E|a - b| is then tabulated."""
        normals = {source.symbols[0] for source in self.sources if source.law == "Normal"}
        terms = []
        for term in sp.Add.make_args(expr):
            factor, core = term.as_independent(*symbols_of(self.sources), as_Add=False)
            if isinstance(core, sp.Max | sp.Min) and len(core.args) == 2 and self._linear(core.args, normals):
                a, b = core.args
                sign = 1 if isinstance(core, sp.Max) else -1
                term = factor * (a + b + sign * sp.Abs(a - b)) / 2
            terms.append(term)
        return sp.Add(*terms)

    def _linear(self, parts: tuple[sp.Expr, ...], variables: set[sp.Symbol]) -> bool:
        random = set(symbols_of(self.sources))
        return all(
            part.free_symbols & random <= variables
            and not any(part.diff(x).free_symbols & random for x in part.free_symbols & random)
            and part.is_polynomial(*variables) is True
            for part in parts
        )

    def _merge_normals(self, expr: sp.Expr) -> sp.Expr:
        """Where normals enter only through one linear form, put a single normal in its place."""
        normals = {source.symbols[0]: source for source in self.sources if source.law == "Normal"}
        if not expr.has(*_KINKED) and expr.is_polynomial(*normals):
            return expr
        expr = expr.replace(lambda f: f.is_Relational, lambda f: f.func(f.lhs - f.rhs, 0))
        for form in sorted(expr.atoms(sp.Add), key=sp.default_sort_key):
            own = form.free_symbols & normals.keys()
            if not own or not self._linear((form,), own):
                continue
            variance = sp.Add(*((form.diff(x) * normals[x].parameters[1]) ** 2 for x in own))
            merged = sp.Dummy("z", real=True)
            rewritten = expr.xreplace({form: merged})
            if variance.is_positive and not rewritten.has(*own):
                mean = form.xreplace({x: normals[x].parameters[0] for x in own})
                self.sources = [*self.sources, Source((merged,), "Normal", (mean, sp.sqrt(variance)))]
                return self._merge_normals(rewritten)
        return expr


def _standardised(expr: sp.Expr, sources: list[Source]) -> tuple[sp.Expr, list[Source]]:
    """In units of the first law's location and scale, so that its peak is never narrow or far away."""
    if any(source.law not in ("Normal", "Gumbel") for source in sources):
        return expr, sources
    centre, scale = sources[0].parameters
    variables = symbols_of(sources)
    extremes = [kind(*variables) for kind in (sp.Max, sp.Min)]
    moved = [
        Source(each.symbols, each.law, ((each.parameters[0] - centre) / scale, each.parameters[1] / scale))
        for each in sources
    ]
    return expr.xreplace({each: centre + scale * each for each in (*variables, *extremes)}), moved


def _split_integral(
    expr: sp.Expr, x: sp.Symbol, support: tuple[sp.Expr, sp.Expr], density: sp.Expr, cdf: sp.Expr
) -> sp.Expr:
    """The sum over the stretches between kinks; on those where `expr` is constant the cdf does the work."""
    low, high = support
    found = {root for switch in switches(expr) if switch.has(x) for root in roots(switch, x)}
    cuts = [low, high]
    for root in found - {low, high}:
        if root.is_extended_real is False or (root - low).is_extended_nonpositive:
            continue
        if (root - high).is_extended_nonnegative:
            continue
        slots = [i for i, (a, b) in enumerate(pairwise(cuts), 1) if _ordered(a, root) and _ordered(root, b)]
        if not slots:
            raise OutOfReach("the order of the integrand's kinks depends on the parameters")
        cuts.insert(slots[0], root)
    masses = [sp.S.Zero, *(cdf.xreplace({x: cut}) for cut in cuts[1:-1]), sp.S.One]
    total = sp.S.Zero
    for (a, b), (below, above) in zip(pairwise(cuts), pairwise(masses), strict=True):
        piece = _smooth_piece(expr, x, a, b)
        total += sp.Integral(piece * density, (x, a, b)) if piece.has(x) else piece * (above - below)
    return total


def _smooth_piece(expr: sp.Expr, x: sp.Symbol, a: sp.Expr, b: sp.Expr) -> sp.Expr:
    """The formula that `expr` takes between neighbouring kinks, read at one point between them."""
    inside = (
        (a + b) / 2 if a.is_finite and b.is_finite else a + 1 if a.is_finite else b - 1 if b.is_finite else 0
    )

    def positive(f: sp.Expr) -> bool:
        value = sp.expand(f.xreplace({x: sp.S(inside)}))
        if not (value.is_positive or value.is_negative):
            raise OutOfReach("the integrand's branches depend on the parameters")
        return bool(value.is_positive)

    def branch(f: sp.Basic) -> sp.Basic:
        if f.is_Relational:
            return f.func(1 if positive(f.lhs - f.rhs) else -1, 0)
        if isinstance(f, sp.Max | sp.Min):
            best = f.args[0]
            for other in f.args[1:]:
                best = other if positive(other - best) == isinstance(f, sp.Max) else best
            return best
        sign = 1 if positive(f.args[0]) else -1
        return sign * f.args[0] if isinstance(f, sp.Abs) else f.func(sign)

    kinds = (sp.core.relational.Relational, sp.Max, sp.Min, sp.Abs, sp.sign, sp.Heaviside)
    return expr.replace(lambda f: isinstance(f, kinds) and f.has(x), branch)


def _ordered(a: sp.Expr, b: sp.Expr) -> bool:
    return bool((b - a).is_extended_nonnegative)


def _density(source: Source, x: sp.Symbol) -> sp.Expr:
    a, b = source.parameters
    if source.law == "Beta":
        return x ** (a - 1) * (1 - x) ** (b - 1) * sp.gamma(a + b) / (sp.gamma(a) * sp.gamma(b))
    if source.law == "Gamma":
        return x ** (a - 1) * sp.exp(-x / b) / (sp.gamma(a) * b**a)
    return _cdf(source, x).diff(x)


def _cdf(source: Source, x: sp.Symbol) -> sp.Expr:
    a, b = source.parameters
    match source.law:
        case "Normal":
            return (1 + sp.erf((x - a) / (sp.sqrt(2) * b))) / 2
        case "Uniform":
            return (x - a) / (b - a)
        case "Gumbel":
            return sp.exp(-sp.exp((a - x) / b))
        case "Gamma":
            return sp.lowergamma(a, x / b) / sp.gamma(a)
    if a.is_Integer and b.is_Integer:
        n = a + b - 1
        return sp.Add(*(sp.binomial(n, j) * x**j * (1 - x) ** (n - j) for j in range(a, n + 1)))
    y = sp.Dummy("y", positive=True)
    return sp.Integral(_density(source, y), (y, 0, x))


def _rising(a: sp.Expr, k: sp.Expr) -> sp.Expr:
    """Gamma(a + k)/Gamma(a), as a plain product where k is a small integer."""
    return sp.rf(a, k) if k.is_Integer and abs(k) <= 100 else sp.gamma(a + k) / sp.gamma(a)


def _is_count(k: sp.Expr) -> bool:
    return bool(k.is_Integer and k >= 0)


def _real_part(t: sp.Expr) -> sp.Expr:
    return t if t.is_real else sp.re(t)
