from audit.admin import audits, corrections, lexica

__all__ = ["audits", "corrections", "lexica"]
