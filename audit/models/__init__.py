from audit.models.audits import Audit, Generation
from audit.models.corrections import Correction, RatingSample, SampledGeneration
from audit.models.lexica import Lexicon

__all__ = [
    "Audit",
    "Correction",
    "Generation",
    "Lexicon",
    "RatingSample",
    "SampledGeneration",
]
