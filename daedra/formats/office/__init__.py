"""Word, Excel and PowerPoint files, and their older and open counterparts."""
