from audit.admin import lexica

__all__ = ["lexica"]
