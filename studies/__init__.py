"""What all apps stand on: studies, roles, scales, language packs, jobs and tables."""

from studies.old_imports import install

install()
