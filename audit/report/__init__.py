"""What the report pages show, laid out from the frozen results. Nothing is computed anew."""
