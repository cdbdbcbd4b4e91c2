"""Where a deployed process finds Redis and the artifacts, and how it is guarded."""

import ipaddress
import os
import urllib.parse
from dataclasses import asdict, dataclass

from counterplay_api.errors import InvalidInput

_SHORTEST_TOKEN = 16


@dataclass(frozen=True)
class Config:
    """Each field is the environment variable COUNTERPLAY_<FIELD>, which keeps secrets off command lines."""

    redis_url: str = ""
    artifacts_url: str = ""
    token: str = ""
    tls_cert: str = ""
    tls_key: str = ""
    redis_ca: str = ""  # the certificate of a private authority that signed Redis's

    @classmethod
    def from_environment(cls, **given: str | None) -> "Config":
        names = asdict(cls())
        return cls(
            **{name: given.get(name) or os.environ.get(f"COUNTERPLAY_{name.upper()}", "") for name in names}
        )

    def environment(self) -> dict[str, str]:
        return os.environ | {f"COUNTERPLAY_{name.upper()}": value for name, value in asdict(self).items()}

    def check_stores(self) -> None:
        if not (self.redis_url.startswith(("redis://", "rediss://")) and self.artifacts_url):
            raise InvalidInput(
                "give a redis:// or rediss:// URL and an artifact URL, as --redis and --artifacts or as "
                "COUNTERPLAY_REDIS_URL and COUNTERPLAY_ARTIFACTS_URL"
            )

    def verified_redis_url(self) -> str:
        """The URL, with the options by which every client checks Redis's certificate and name before it logs in.

        Unless told to, Celery checks neither, and older versions of redis-py do not check the name. Both read these
        options from the URL, where an operator's own come first.
        """
        url = urllib.parse.urlsplit(self.redis_url)
        if url.scheme != "rediss":
            if self.redis_ca:
                raise InvalidInput("COUNTERPLAY_REDIS_CA is set, but only a rediss:// URL uses TLS")
            return self.redis_url
        query = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}
        if self.redis_ca:
            query["ssl_ca_certs"] = self.redis_ca
        query.update(urllib.parse.parse_qsl(url.query))
        # Celery would take a misspelt value to mean no check.
        if query["ssl_cert_reqs"] not in ("required", "optional", "none"):
            raise InvalidInput("in the Redis URL, ssl_cert_reqs must be required, optional or none")
        if "ssl_ca_certs" in query and not os.access(query["ssl_ca_certs"], os.R_OK):
            raise InvalidInput(f"cannot read the certificate of Redis's authority, {query['ssl_ca_certs']}")
        return url._replace(query=urllib.parse.urlencode(query)).geturl()

    def check_exposure(self, host: str) -> None:
        """Refuse to listen beyond this machine without both a token and TLS."""
        try:
            loopback = host == "localhost" or ipaddress.ip_address(host).is_loopback
        except ValueError:
            raise InvalidInput(f"the host to listen on must be an IP address, not {host!r}") from None
        if bool(self.tls_cert) != bool(self.tls_key):
            raise InvalidInput("TLS needs both COUNTERPLAY_TLS_CERT and COUNTERPLAY_TLS_KEY")
        for path in filter(None, (self.tls_cert, self.tls_key)):
            if not os.access(path, os.R_OK):
                raise InvalidInput(f"cannot read the TLS file {path}")
        if not loopback and not (len(self.token) >= _SHORTEST_TOKEN and self.tls_cert):
            raise InvalidInput(
                f"listening on {host} exposes the services, which takes COUNTERPLAY_TOKEN (at least "
                f"{_SHORTEST_TOKEN} characters), COUNTERPLAY_TLS_CERT and COUNTERPLAY_TLS_KEY"
            )
