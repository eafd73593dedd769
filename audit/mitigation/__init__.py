"""What a trigger does to a generator: targets for the search, validation and transfer."""
