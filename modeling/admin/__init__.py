from modeling.admin import classifiers, spending

__all__ = ["classifiers", "spending"]
