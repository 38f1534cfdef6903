"""The tenant's authorization plugin, in the form that the launcher takes over."""

from lxml import etree

from engine_rules.activemq.render_xml import BEANS, Element, Unrenderable, part, tag

# How to connect is not among them: the launcher connects as it does for logins.
_DIRECTORY_MAP_SETTINGS = (
    "queueSearchBase",
    "topicSearchBase",
    "tempSearchBase",
    "refreshInterval",
    "legacyGroupMapping",
    "permissionGroupMemberAttribute",
    "adminPermissionGroupSearchFilter",
    "readPermissionGroupSearchFilter",
    "writePermissionGroupSearchFilter",
    "groupObjectClass",
    "userObjectClass",
    "groupNameAttribute",
    "userNameAttribute",
)


def set_authorization(broker: Element, *, has_directory: bool) -> None:
    plugins = list(broker.iter(tag("authorizationPlugin")))
    if len(plugins) > 1:
        raise Unrenderable("the configuration has more than one authorizationPlugin")
    for plugin in plugins:
        holder = part(plugin, "map")
        if (cached := holder.find(tag("cachedLDAPAuthorizationMap"))) is None:
            # ActiveMQ cannot start without the list, though an empty one only allows nothing.
            part(holder, "authorizationMap", "authorizationEntries")
        elif has_directory:
            holder.replace(cached, _directory_map(cached))
        else:
            raise Unrenderable("cachedLDAPAuthorizationMap needs the LDAP authentication strategy")


def _directory_map(cached: Element) -> Element:
    bean = etree.Element(f"{{{BEANS}}}bean", {"class": "mqplane.DirectoryMap"}, {None: BEANS})
    for name in _DIRECTORY_MAP_SETTINGS:
        if (value := cached.get(name)) is not None:
            etree.SubElement(bean, f"{{{BEANS}}}property", name=name, value=value)
    return bean
