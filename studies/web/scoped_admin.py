"""The admin's base classes: staff see the studies they research, and edit only named fields."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from studies.models import Study


class StudyAdmin(admin.ModelAdmin[Any]):
    """Look-up and repair. Rows are made and removed by use cases, which keep the invariants."""

    study_path = "study"
    """The lookup from this model to its study."""
    repairable: tuple[str, ...] = ()
    """The fields that may be edited. A frozen result has none."""

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        studies = Study.objects.open_to(request.user)
        return super().get_queryset(request).filter(**{f"{self.study_path}__in": studies})

    def get_list_select_related(self, request: HttpRequest) -> list[str]:
        """Django's own choice leaves out nullable keys, which then cost a query per row."""
        own = self.list_select_related
        listed = [f.name for f in self.opts.fields if f.is_relation and f.name in self.list_display]
        return [*listed, *(() if isinstance(own, bool) else own)]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        fields = [*self.opts.fields, *self.opts.many_to_many]
        return [field.name for field in fields if field.name not in self.repairable]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active and request.user.is_staff

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(self.repairable) and self.has_module_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


BY_STUDY = ("study", admin.RelatedOnlyFieldListFilter)
"""A list filter that names only the studies whose rows the user can see."""
