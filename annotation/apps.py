from django.apps import AppConfig


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation.erasure import erase_participant
        from surveys.participants.withdrawal import register_eraser

        register_eraser(erase_participant)
