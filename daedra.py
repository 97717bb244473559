#!/usr/bin/env python3
"""Runs the daedra command from a clone. The import finds the package beside this file, which outranks it."""

import runpy

if __name__ == "__main__":
    runpy.run_module("daedra", run_name="__main__")
