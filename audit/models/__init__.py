from audit.models.audits import Audit, Generation
from audit.models.lexica import Lexicon

__all__ = [
    "Audit",
    "Generation",
    "Lexicon",
]
