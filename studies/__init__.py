"""What all apps stand on: studies, roles, the regard label, language packs, jobs and tables."""
