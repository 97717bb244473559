"""Converters for PDF, Office and other document formats."""
