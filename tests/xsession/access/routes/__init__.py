"""The access table's rows, a module for each area."""
