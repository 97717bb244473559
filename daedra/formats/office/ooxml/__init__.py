"""What Word, Excel and PowerPoint files have in common: the package, drawings, equations and formatted text."""
