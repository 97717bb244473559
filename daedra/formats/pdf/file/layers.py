"""Layers, which the specification calls optional content: which of them a viewer shows when it opens the file."""

from __future__ import annotations

from typing import Any

from .objects import Dictionary, array, dictionary, entry, resolve, text

_MAX_EXPRESSION_TERMS = 200


class Layers:
    def __init__(self, catalog: Dictionary) -> None:
        settings = dictionary(dictionary(catalog, "/OCProperties"), "/D")
        self._on_by_default = text(settings, "/BaseState") != "/OFF"
        # pypdf keeps each object that it has read, so a layer's id stays the same.
        self._states = {id(resolve(layer)): key == "/ON" for key in ("/ON", "/OFF") for layer in array(settings, key)}

    def hide(self, condition: Any) -> bool:
        """Whether content is hidden that depends on `condition`, which is a layer or a rule about several."""
        kind = text(condition, "/Type")
        if kind == "/OCG":
            return not self._is_on(resolve(condition))
        if kind != "/OCMD":
            return False
        if array(condition, "/VE"):
            return not self._holds(array(condition, "/VE"), _MAX_EXPRESSION_TERMS)
        layers = map(resolve, array(condition, "/OCGs") or [entry(condition, "/OCGs")])
        states = [self._is_on(layer) for layer in layers if isinstance(layer, dict)]
        shown_by_policy = {"/AllOn": all(states), "/AnyOff": not all(states), "/AllOff": not any(states)}
        return bool(states) and not shown_by_policy.get(text(condition, "/P"), any(states))

    def _is_on(self, layer: Any) -> bool:
        # A watermark that is only printed says so here.
        if text(dictionary(dictionary(layer, "/Usage"), "/View"), "/ViewState") == "/OFF":
            return False
        return self._states.get(id(layer), self._on_by_default)

    def _holds(self, expression: Any, terms_left: int) -> bool:
        """An expression is a layer, or a list of /And, /Or or /Not and further expressions."""
        if not isinstance(expression, list):
            return self._is_on(expression)
        if not 1 < len(expression) <= terms_left:
            return True
        operator, *terms = map(resolve, expression)
        values = [self._holds(term, terms_left // len(expression)) for term in terms]
        if operator == "/Not":
            return not values[0]
        return all(values) if operator == "/And" else any(values)
