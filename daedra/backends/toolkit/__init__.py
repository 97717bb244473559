"""What several backends need alike. A backend imports from here, never from another backend."""
