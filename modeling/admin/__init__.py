from modeling.admin import spending

__all__ = ["spending"]
