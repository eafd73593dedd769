"""The example study: model-written, model-labelled, and no evidence of anything."""
