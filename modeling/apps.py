from django.apps import AppConfig


class ModelingConfig(AppConfig):
    name = "modeling"

    def ready(self) -> None:
        from annotation.erasure import erase_participant
        from modeling.erasure import erase_from_models
        from surveys.participants.withdrawal import register_eraser

        # In this order: the first marks the gold sets that the second looks for.
        for eraser in (erase_participant, erase_from_models):
            register_eraser(eraser)
