"""Reads a file that lies inside another, such as an e-mail's attachment."""

from chat.files.readers.content import Unreadable, Warnings


def read_embedded(name: str, data: bytes, limit: int, warnings: Warnings) -> str:
    from chat.files.readers import kinds  # which imports the readers that call this

    try:
        content = kinds.read(data, limit)
    except Unreadable as error:
        warnings.add(f"{name} was not read. {error}")
        return "[Not read]"
    if content.kind == "image":
        return warnings.picture(name)
    for warning in content.warnings:
        warnings.add(f"{name}: {warning}")
    return content.text
