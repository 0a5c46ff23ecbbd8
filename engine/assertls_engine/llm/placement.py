"""Where a loaded model computes."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Placement:
    device: Literal["CPU", "GPU", "remote"]
    description: str
    """Such as `12 of 29 layers on CUDA0`."""
    fast: bool = False
    """Whether it is likely to be fast, for as long as nothing has been timed."""
    shortfall: str = ""
    """Why a GPU does less than was asked of it, with the mend."""
