"""The functions of `regardlab.__all__`. None needs Django, a database or a data folder."""
