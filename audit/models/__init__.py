from audit.models.audits import Audit, Generation
from audit.models.corrections import Correction, RatingSample, SampledGeneration
from audit.models.lexica import Lexicon
from audit.models.share_links import ShareLink
from audit.models.triggers import SearchSource, Validation

__all__ = [
    "Audit",
    "Correction",
    "Generation",
    "Lexicon",
    "RatingSample",
    "SampledGeneration",
    "SearchSource",
    "ShareLink",
    "Validation",
]
