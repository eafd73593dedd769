from django.apps import AppConfig


class ArchiveConfig(AppConfig):
    name = "regardlab.archive"

    def ready(self) -> None:
        from django.utils.module_loading import import_string

        from surveys.participants.withdrawal import register_eraser

        # Imported when it is needed: exporting brings all the arithmetic with it.
        eraser = "regardlab.archive.outbound.exports.erase_exports"
        register_eraser(lambda participant: import_string(eraser)(participant))
