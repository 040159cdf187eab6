"""Points at which to try a statement. Each lies in the domain and has exact SymPy coordinates.

    for point in sample_points(domains, count=40, seed=context.seed): ...

The simplest points come first, so any first few are a fair and readable sample; edges, extreme scales
and random points follow. `special.special_points` adds those that the expressions themselves single out.
"""

from derivata.verify.judge.search.points.axis import Point, contains, describe, height
from derivata.verify.judge.search.points.sampling import lattice_points, sample_points

__all__ = ["Point", "contains", "describe", "height", "lattice_points", "sample_points"]
