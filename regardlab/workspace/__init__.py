"""The pages that span all apps: the pipeline, the language pack and the upload preview."""
