"""Configurations for the tests, made through Amazon's calls."""

import base64

from tests.end_to_end.clients import unique


def document(inside="", attributes=""):
    namespace = 'xmlns="http://activemq.apache.org/schema/core"'
    return f"<broker {namespace} {attributes}>{inside}</broker>\n"


def nested(path, *inside):
    text = "".join(inside)
    for name in reversed(path.split("/")):
        text = f"<{name}>{text}</{name}>"
    return text


def policies(*entries):
    return nested("destinationPolicy/policyMap/policyEntries", *entries)


def authorization(*entries):
    advisories = '<authorizationEntry topic="ActiveMQ.Advisory.>" read="*" write="*" admin="*"/>'
    path = "authorizationPlugin/map/authorizationMap/authorizationEntries"
    return nested(path, *entries, advisories)


def stored(plane, text, **members):
    """The Configuration member of CreateBroker or UpdateBroker."""
    made = plane.mq.create_configuration(Name=unique(), EngineType="ACTIVEMQ", **members)
    data = base64.b64encode(text.encode()).decode()
    updated = plane.mq.update_configuration(ConfigurationId=made["Id"], Data=data)
    assert updated["Warnings"] == []
    return {"Id": made["Id"], "Revision": updated["LatestRevision"]["Revision"]}
