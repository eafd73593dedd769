from modeling.admin import classifiers, spending, triggers

__all__ = ["classifiers", "spending", "triggers"]
