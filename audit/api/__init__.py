"""Audits, their reports, corrections and lexica in the API. Triggers have `audit.triggers.api`."""
