"""What needs no Django: scales, suites, language packs, text and tables."""
