"""Programs to paste, which send one message to a broker and take it back."""

import json
from enum import StrEnum
from pathlib import Path
from string import Template

from mqplane.remote.native import CA_FILE, TRUST_STORE_FILE, Api, Json


class Language(StrEnum):
    PYTHON = "python"
    JAVA = "java"
    NODE = "node"


_PROTOCOLS = {Language.PYTHON: "stomp", Language.JAVA: "openwire", Language.NODE: "amqp"}


def snippet(api: Api, broker: Json, username: str, language: Language) -> str:
    from mqplane.remote.messaging import tls_endpoints

    endpoints = tls_endpoints(broker, _PROTOCOLS[language])
    failover_url = broker["failover_url"] or f"failover:({endpoints[0]['url']})"
    separator = "&" if "?" in failover_url else "?"
    texts = {
        "failover_url": f"{failover_url}{separator}startupMaxReconnectAttempts=3",
        "user": username,
        "ca_file": str(api.trust_file(CA_FILE)),
        "trust_store": str(api.trust_file(TRUST_STORE_FILE)),
    }
    template = Template(Path(__file__).with_name(f"{language}.txt").read_text())
    return template.substitute(
        # A JSON string is a valid literal in all three languages.
        {name: json.dumps(text, ensure_ascii=False) for name, text in texts.items()},
        addresses=json.dumps([[each["host"], each["port"]] for each in endpoints]),
        export=f'export MQ_PASSWORD="$(mqplane user password {broker["name"]} {username})"',
    )
