"""Random documents whose content is known, printed to PDF by three programs and read back. See `__main__`."""
