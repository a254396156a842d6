"""Answers a query over the whole of a CSV file or a sheet. It runs in a child process, without Django.

It works on the text that was read from the file: `rows` splits that, `layout` finds the header and the
totals, `columns` reads numbers and dates, `database` runs the SQL, and `answers` words the result.
Whatever had to be guessed or left out is said beside the result.
"""
