"""The fitted model: a lexicon, and a forest for each of two passes."""

from __future__ import annotations

import json
from functools import cache
from importlib import resources
from typing import Any

from ....errors import ConfigError
from ....runtime.deadline import Deadline
from .context import CONTEXT_NAMES, context_columns
from .features import FEATURE_NAMES, feature_columns
from .forest import Forest
from .groups import GroupedBlocks
from .lexicon import Lexicon


class MainTextModel:
    def __init__(self, data: dict[str, Any]) -> None:
        self.lexicon = Lexicon(**data["lexicon"])
        self._first_pass = Forest(data["first_pass"])
        self._second_pass = Forest(data["second_pass"])
        differing = set(self._second_pass.feature_names).symmetric_difference(FEATURE_NAMES + CONTEXT_NAMES)
        if differing:
            raise ConfigError(
                f"the main-text model and the code disagree on these features: {', '.join(sorted(differing))}; "
                "reinstall daedra, or fit the model again with benchmarks/fit_main_text.py"
            )

    def probabilities(self, page: GroupedBlocks, deadline: Deadline) -> list[float]:
        """For each block, the probability that it is main text."""
        columns = feature_columns(page, self.lexicon)
        first_guess = self._first_pass.probabilities(columns, deadline)
        columns |= context_columns(page, first_guess, columns["block.text_score"])
        return self._second_pass.probabilities(columns, deadline)


@cache
def shipped_model() -> MainTextModel:
    return MainTextModel(json.loads(resources.files(__package__).joinpath("model.json").read_bytes()))
