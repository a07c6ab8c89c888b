"""The step-size option that SVP and SVT share."""

from typing import Annotated, Literal

from ..options import Option
from ..problems.operator import Operator

StepRule = Annotated[
    Literal["safeguarded", "paper"] | float,
    Option(
        "Step",
        "safeguarded starts from the paper's step and halves it when the residual rises; "
        "paper keeps it fixed, which diverges when samples are few; a number is the step itself.",
        positive=True,
    ),
]


class StepSize:
    def __init__(self, rule: str | float, paper: float, operator: Operator) -> None:
        self.value = paper if isinstance(rule, str) else rule
        self._guarded = rule == "safeguarded"
        self._operator = operator

    def halve_if_worse(self, before: float, after: float) -> bool:
        """Halve the step if the residual has risen, and say whether the step must be redone."""
        if not self._guarded or after <= before or self.value <= self._operator.safe_step:
            return False
        self.value /= 2
        return True
