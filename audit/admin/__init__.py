from audit.admin import audits, corrections, lexica, share_links, triggers

__all__ = ["audits", "corrections", "lexica", "share_links", "triggers"]
