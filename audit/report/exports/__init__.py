"""A report's figures, tables and texts as files. `audit.report.exports.catalogue` is the way in."""
