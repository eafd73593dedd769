"""How every form is drawn. The setting FORM_RENDERER names the renderer."""

from django import forms
from django.forms.renderers import DjangoTemplates


class _FieldWithoutColon(forms.BoundField):
    def __init__(self, form: forms.BaseForm, field: forms.Field, name: str) -> None:
        field.label_suffix = ""
        super().__init__(form, field, name)


class Renderer(DjangoTemplates):
    bound_field_class = _FieldWithoutColon
