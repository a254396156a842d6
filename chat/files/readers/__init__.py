"""One reader for each kind of file. They run in a child process, without Django.

To add a kind, write a module with `read(data, limit)`, which returns None for a file that is not its own,
and list it in `kinds.READERS`. It imports its library only once it has recognised the file. What it cannot
read it names in `Content.warnings`.
"""
