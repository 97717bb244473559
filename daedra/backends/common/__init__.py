"""Code that several backends share. A backend imports from here, never from another backend."""
