from . import formulas as formulas
from . import numerics as numerics
from . import testing as testing
from .verify.errors import InputError as InputError
from .verify.user.api import check as check
from .verify.user.api import check_mean as check_mean
from .verify.user.checked import Checked as Checked
from .verify.user.simulation import Simulator as Simulator
