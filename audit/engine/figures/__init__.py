"""What each figure shows, and the renderer for files and notebooks. Pages have a template."""
