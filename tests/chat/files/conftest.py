from tests.archive.conftest import files

__all__ = ["files"]
