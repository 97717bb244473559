"""Opening the file with pypdf, and what it holds besides its pages."""
