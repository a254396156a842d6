import socket
import time


def wait_until(condition, what="the condition", timeout=60):
    """Returns the first true value of `condition()`."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < timeout, f"waited {timeout} s for {what}"
        # Asking often would take the CPU from what is waited for.
        time.sleep(min(0.04 + waited / 4, 0.25))
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
