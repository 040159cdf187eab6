from . import formulas as formulas
from . import numerics as numerics
from . import testing as testing
from .verify.errors import InputError as InputError
from .verify.user.api import check as check
