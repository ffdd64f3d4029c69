"""How a team server is reached. Passwords must not cross a network unencrypted by mistake."""

import ipaddress
import ssl
from dataclasses import dataclass

from interpreter.core.errors import InputError


@dataclass(frozen=True)
class Exposure:
    host: str
    port: int
    names: list[str]
    """If there are any, it answers to no others."""
    certificate: str | None
    private_key: str | None
    proxies: list[str]
    allows_http: bool

    def check(self, is_public: bool) -> None:
        if is_public and not self.is_meant_for_others:
            raise InputError(
                f"Other machines can reach {self.host}, and their passwords and data would travel "
                "unencrypted. Give --tls-cert and --tls-key, or name a reverse proxy with --proxy. "
                "If you trust the network, add --allow-http."
            )
        for proxy in self.proxies:
            try:
                ipaddress.ip_network(proxy)
            except ValueError:
                raise InputError(
                    f"--proxy {proxy!r} is no address. Give the one that the proxy connects from, "
                    "such as 127.0.0.1 or 10.0.0.0/8."
                ) from None
        if self.certificate or self.private_key:
            self._check_tls()

    @property
    def is_meant_for_others(self) -> bool:
        return bool(self.certificate or self.proxies or self.allows_http)

    def _check_tls(self) -> None:
        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(self.certificate or "", self.private_key, password="")
        except OSError as error:
            raise InputError(
                f"The certificate and key cannot be used: {error.strerror}. Give --tls-cert and "
                "--tls-key as PEM files that belong together, the key without a passphrase."
            ) from None
