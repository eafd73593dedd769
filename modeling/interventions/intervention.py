"""What an audit needs of any intervention."""

from collections.abc import Sequence
from typing import Protocol

from modeling.generators.spec import Generator, Request


class Intervention(Protocol):
    def apply(self, generator: Generator) -> Generator:
        """A generator that is asked for plain prompts, and answers under the intervention."""
        ...

    def requests(self, requests: Sequence[Request]) -> list[Request]:
        """What the model behind it is then asked, for an estimate of the cost."""
        ...
