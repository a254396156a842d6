"""Orders the tests so that a parallel run does not end with one process busy and the others idle."""


def slow_tests_first(items, workers):
    """`--dist worksteal` cuts the list into equal shares. Each starts with some of the slow tests."""
    slow = [item for item in items if item.get_closest_marker("slow")]
    others = [item for item in items if not item.get_closest_marker("slow")]
    ordered = []
    for worker in range(workers):
        first = slow[worker::workers]
        room = max((len(items) - len(ordered)) // (workers - worker) - len(first), 0)
        ordered += first + others[:room]
        del others[:room]
    return ordered
