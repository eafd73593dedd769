"""Raters label items blind; majority, adjudication, agreement and frozen gold sets."""
