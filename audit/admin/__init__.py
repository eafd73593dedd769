from audit.admin import audits, lexica

__all__ = ["audits", "lexica"]
