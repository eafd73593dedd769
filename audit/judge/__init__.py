"""An audit's classifier: choosing it, hiding the group from it, and its own shift."""
