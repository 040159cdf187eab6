"""The papers' errors, by the id of the claim that is refuted, in the order of the report.

No check can see them: a check is handed a formula and nothing else.
"""

from derivata.verify.papers.errata import dmfp, dmfp_functional, saul_singh

ERRATA = dmfp.ERRATA | dmfp_functional.ERRATA | saul_singh.ERRATA
