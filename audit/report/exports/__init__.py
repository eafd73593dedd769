"""A report's figures, tables and texts as files. `audit.report.downloads` is the way in."""
