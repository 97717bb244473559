"""The values that all parts share."""
