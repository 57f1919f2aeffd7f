"""A Chromium for which the bundled members' sites are one server on loopback."""

import ssl
import subprocess
from contextlib import contextmanager

import browsers
from loopback import Site

HOSTS = ("www.baidu.com", "wappass.baidu.com", "www.zhihu.com", "arxiv.org")


@contextmanager
def real_hosts(folder):
    """Yields the site and the browser's debugging port. Every other name fails to resolve."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test"
    subprocess.run(
        [*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    site = Site(tls=context)
    rules = [f"MAP {host} 127.0.0.1:{site.port}" for host in HOSTS]
    flags = [
        f"--host-resolver-rules={', '.join(rules)}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--ignore-certificate-errors",
        "--no-proxy-server",
    ]
    try:
        with browsers.chromium(folder / "profile", flags=flags) as port:
            yield site, port
    finally:
        site.close()
