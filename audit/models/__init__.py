from audit.models.lexica import Lexicon

__all__ = ["Lexicon"]
