"""Stores embeddings, and finds the passages nearest to one. It loads numpy, so import it only to use it.

Comparing with every vector would take too long for a turn. Their signs are compared first, and only the
nearest by those are read.
"""

import json
from collections.abc import Sequence

import numpy as np
from django.db.models import QuerySet
from django.db.models.functions import Length

from chat.index.engines import engine
from chat.models import Sketch, Source, Vector
from chat.search import signs
from chat.search.ranking import Reach
from chat.search.signs import ID
from profiles.tenants import prepared

SKETCHED = 1024
"""Passages in one row of signs."""
COMPARED = 400
NEAR = 200
KEPT = 100
WEIGHT = 0.6
"""What the nearest passage gains, where the best match by words has 1."""
CONTRAST = 1.5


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
    packed = np.packbits(exact > 0, axis=1)
    roomy = Sketch.objects.alias(size=Length("passage_ids")).filter(
        source=source, size__lt=SKETCHED * ID.itemsize
    )
    sketch: Sketch | None = roomy.order_by("-pk").first()
    if sketch is None or not signs.has_width(sketch.passage_ids, sketch.signs, packed.shape[1]):
        sketch = Sketch(tenant_id=source.tenant_id, scope=source.scope, source=source, embedded_with=model)
    sketch.passage_ids = bytes(sketch.passage_ids) + np.array(ids, ID).tobytes()
    sketch.signs = bytes(sketch.signs) + packed.tobytes()
    sketch.save()


def similar(embedding: Sequence[float], model: str, reach: Reach) -> dict[int, float]:
    """For `ranking.rank`: what each of the nearest passages gains, by its id."""
    query = np.nan_to_num(np.array(embedding, np.float32))
    unwanted = set(reach.without)
    near = signs.nearest(np.packbits(query > 0), model, reach, COMPARED + len(unwanted))
    ids = [id for id in near if id not in unwanted][:COMPARED]
    found = {id: values for id, values in _stored(json.dumps(ids)) if len(values) == len(query)}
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


@prepared.select
def _stored(ids: str) -> QuerySet[Vector, tuple[int, bytes | memoryview]]:
    return Vector.objects.filter(pk__in=engine().listed(ids)).values_list("pk", "values")


def _dot(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """Multiplies without `@`, whose threads would take longer to wake than this takes."""
    return np.asarray(np.einsum("ij,j->i", matrix, vector))
