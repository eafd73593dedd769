from django.apps import AppConfig


class ModelingConfig(AppConfig):
    name = "modeling"

    def ready(self) -> None:
        from annotation.erasure import erase_participant
        from modeling.erasure import erase_labellings, erase_targets
        from surveys.withdrawal import register_eraser

        # In this order: the first marks the gold sets that `erase_targets` looks for.
        for eraser in (erase_participant, erase_targets, erase_labellings):
            register_eraser(eraser)
