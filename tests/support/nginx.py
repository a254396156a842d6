"""Real nginx on loopback, with deploy/nginx.conf and a certificate made for the test."""

import contextlib
import subprocess

from tests.support.needs import need
from tests.support.other_servers import serving
from tests.support.stack import ROOT
from tests.support.waiting import free_port


def make_certificate(folder, name="localhost"):
    """Writes fullchain.pem and privkey.pem, for 127.0.0.1."""
    certificate = [need("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}"]
    certificate += [
        "-addext",
        "subjectAltName=IP:127.0.0.1",
        "-keyout",
        "privkey.pem",
        "-out",
        "fullchain.pem",
    ]
    subprocess.run(certificate, cwd=folder, check=True, capture_output=True)


@contextlib.contextmanager
def nginx(folder, port, upstreams):
    """Yields the certificate's path."""
    make_certificate(folder)
    site = (ROOT / "deploy/nginx.conf").read_text()
    for theirs, ours in {
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "listen 443": f"listen 127.0.0.1:{port}",
        ":8001 ": f":{upstreams[0]} ",
        ":8002 ": f":{upstreams[1]} ",
        "/etc/xsession/tls": str(folder),
        "/var/log/nginx": str(folder),
    }.items():
        site = site.replace(theirs, ours)
    scratch = "".join(
        f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}"
        f"http {{ access_log off; {scratch} {site} }}"
    )
    with serving(port, [need("nginx"), "-e", folder / "nginx.log", "-c", folder / "nginx.conf"]):
        yield str(folder / "fullchain.pem")
