"""Triggers: a few tokens before every prompt that narrow a gap in regard."""
