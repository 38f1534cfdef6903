"""Reading and reaching into the tenant's sanitised <broker>, for the renderers."""

from lxml import etree

BEANS = "http://www.springframework.org/schema/beans"
_CORE = "http://activemq.apache.org/schema/core"

Element = etree._Element


class Unrenderable(ValueError):
    """The workload is not one that the controller should have sent."""


def parse(configuration: str) -> Element:
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True
    )
    try:
        broker = etree.fromstring(configuration.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise Unrenderable(f"the configuration is not XML: {error.msg}") from None
    if broker.tag != tag("broker") or broker.getroottree().docinfo.doctype:
        raise Unrenderable("the configuration is not a plain <broker> in ActiveMQ's namespace")
    # The sanitiser has seen to this. Spring would run it as code, so it is checked twice.
    if "#{" in etree.tostring(broker, encoding="unicode"):
        raise Unrenderable("the configuration holds a Spring expression")
    return broker


def part(parent: Element, *path: str) -> Element:
    """The element at `path`, made if the tenant has none."""
    for name in path:
        found = parent.findall(tag(name))
        for repeat in found[1:]:  # Spring would let a later one undo what is set on the first
            parent.remove(repeat)
        parent = found[0] if found else etree.SubElement(parent, tag(name))
    return parent


def tag(name: str) -> str:
    return f"{{{_CORE}}}{name}"
