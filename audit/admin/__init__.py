from audit.admin import audits, corrections, lexica, triggers

__all__ = ["audits", "corrections", "lexica", "triggers"]
