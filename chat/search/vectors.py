"""Stores embeddings, and finds the passages nearest to one. It loads numpy, so import it only to use it.

Comparing with every vector would take too long for a turn. Their signs are compared first, 48 bytes where a
vector has 384, and only the nearest by those are read.
"""

import json
from collections.abc import Sequence
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models.functions import Length

from chat.index.engines import engine
from chat.models import Sketch, Source, Vector
from chat.search.ranking import Reach

SKETCHED = 1024
"""Passages in one row of signs."""
COMPARED = 400
NEAR = 200
KEPT = 100
WEIGHT = 0.6
"""What the nearest passage gains, where the best match by words has 1."""
CONTRAST = 1.5
ID = np.dtype("<i8")


def store(source: Source, model: str, ids: Sequence[int], embeddings: Sequence[Sequence[float]]) -> None:
    """Stores vectors. Call it with the source's conversation locked."""
    exact = np.nan_to_num(np.array(embeddings, np.float32))
    scaled = np.rint(exact * 127 / np.maximum(np.abs(exact).max(axis=1, keepdims=True), 1e-30)).astype(
        np.int8
    )
    Vector.objects.bulk_create(
        Vector(tenant_id=source.tenant_id, passage_id=id, values=values.tobytes())
        for id, values in zip(ids, scaled, strict=True)
    )
    signs = np.packbits(exact > 0, axis=1)
    roomy = Sketch.objects.alias(size=Length("passage_ids")).filter(
        source=source, size__lt=SKETCHED * ID.itemsize
    )
    sketch: Sketch | None = roomy.order_by("-pk").first()
    if sketch is None or not _has_width(sketch.passage_ids, sketch.signs, signs.shape[1]):
        sketch = Sketch(tenant_id=source.tenant_id, scope=source.scope, source=source, embedded_with=model)
    sketch.passage_ids = bytes(sketch.passage_ids) + np.array(ids, ID).tobytes()
    sketch.signs = bytes(sketch.signs) + signs.tobytes()
    sketch.save()


def similar(embedding: Sequence[float], model: str, reach: Reach) -> dict[int, float]:
    """For `ranking.rank`: what each of the nearest passages gains, by its id."""
    query = np.nan_to_num(np.array(embedding, np.float32))
    nearest = _nearest_by_signs(np.packbits(query > 0), model, reach.scope, reach.source)
    unwanted = set(reach.without)
    ids = [id for id in nearest[: COMPARED + len(unwanted)].tolist() if id not in unwanted][:COMPARED]
    stored = Vector.objects.filter(pk__in=engine().listed(json.dumps(ids))).values_list("pk", "values")
    found = {id: values for id, values in stored if len(values) == len(query)}
    if not found:
        return {}
    matrix = np.frombuffer(b"".join(found.values()), np.int8).reshape(len(found), -1).astype(np.float32)
    matrix /= np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1)
    # What all of the near passages share, such as the speaker's name, tells none of them from another.
    shared = matrix[np.argsort(-_dot(matrix, query))[:NEAR]].mean(axis=0)
    cosines = _dot(matrix, query - shared * (query @ shared) / max(shared @ shared, 1e-9))
    # Models differ in what a high cosine is, so only its place between the nearest and the last kept counts.
    ordered = sorted(zip(cosines.tolist(), found, strict=True), reverse=True)[:KEPT]
    top, floor = ordered[0][0], ordered[-1][0]
    if top == floor:
        return {id: WEIGHT for _, id in ordered[:1]}
    return {id: WEIGHT * ((cosine - floor) / (top - floor)) ** CONTRAST for cosine, id in ordered}


def _dot(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """Multiplies without `@`, whose threads would take longer to wake than this takes."""
    return np.asarray(np.einsum("ij,j->i", matrix, vector))


def _nearest_by_signs(signs: np.ndarray, model: str, scope: UUID, source: UUID | None) -> np.ndarray:
    sketches = Sketch.objects.filter(source=source) if source else Sketch.objects.filter(scope=scope)
    rows = sketches.filter(embedded_with=model).values_list("passage_ids", "signs")
    usable = [row for row in rows if _has_width(*row, len(signs))]
    ids = np.frombuffer(b"".join(row[0] for row in usable), ID)
    word: Any = np.uint8 if len(signs) % 8 else np.uint64
    wide = signs.view(word)
    theirs = np.frombuffer(b"".join(row[1] for row in usable), word).reshape(len(ids), len(wide))
    distances = np.bitwise_count(theirs ^ wide).sum(axis=1, dtype=np.uint16)
    return ids[np.argsort(distances, kind="stable")]


def _has_width(ids: bytes | memoryview, signs: bytes | memoryview, width: int) -> bool:
    """An endpoint may come to serve another model under the same name."""
    return len(signs) * ID.itemsize == len(ids) * width
