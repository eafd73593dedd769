"""Each module measures one thing and ends with a line of JSON; see scripts/benchmark."""
