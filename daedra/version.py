"""The version, kept in the source so that a vendored copy needs no installed metadata."""

VERSION = "2.0.0"
