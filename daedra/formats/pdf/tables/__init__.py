"""Finding tables, and putting their text into cells."""
