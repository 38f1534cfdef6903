"""The elements and attributes that a document may hold."""

from engine_rules.activemq.configuration.bridge_uri import BRIDGE_URI
from engine_rules.activemq.configuration.kinds import Kind, many, single, typed
from engine_rules.activemq.configuration.message_selectors import SELECTOR
from engine_rules.activemq.configuration.permitted_policies import (
    DESTINATION_KINDS,
    POLICY_KINDS,
    TARGET,
    TARGET_AIM,
)
from engine_rules.activemq.configuration.values import (
    AFFIX,
    COUNT,
    DECIMAL,
    DESTINATION,
    FLAG,
    INT,
    LONG,
    NAME,
    PERIOD,
    POSITIVE,
    REGEXES,
    SHORT,
    STRICT_FLAG,
    TEXT,
    matching,
    one_of,
    whole,
)

LDAP_MAP = "cachedLDAPAuthorizationMap"

# The first engine line that has a setter for the attribute.
FIRST_LINE = {
    "allowTempDestinationStealing": (6, 2),
    "maxInflatedDataSize": (6, 2),
    "expiryCheckEnabled": (6, 3),
}
# Accepted, and left out of what runs: the platform starts the broker, and a strategy that
# discards has no use for a queue.
IGNORED = {("broker", "start"), ("discarding", "deadLetterQueue")}
# Amazon's guide misspells it.
RESPELT = {"networkConnectionStartAsync": "networkConnectorStartAsync"}

# JNDI would follow a URL, or a name with a slash, to another server.
_SEARCH_BASE = matching(r"[A-Za-z][\w-]* *=[^/:]+", "a distinguished name, without / or :")
_SEARCH_BASES = ("queueSearchBase", "topicSearchBase", "tempSearchBase")
_RIGHTS = Kind(TARGET | typed((TEXT, "admin read write")), aim=TARGET_AIM)
_COMPOSITE = Kind(
    typed(
        (FLAG, "concurrentSend copyMessage forwardOnly sendWhenNotMatched"), (DESTINATION, "name")
    ),
    {"forwardTo": many(f"{DESTINATION_KINDS} filteredDestination", indivisible=True)},
    required=("name", "forwardTo"),
    aim=("forwardOnly", "forwardTo"),
)
_BRIDGED_LISTS = (
    "durableDestinations",
    "dynamicallyIncludedDestinations",
    "excludedDestinations",
    "staticallyIncludedDestinations",
)

_BROKER = Kind(
    typed(
        (STRICT_FLAG, "advisorySupport deleteAllMessagesOnStartup persistent schedulerSupport"),
        (
            FLAG,
            """allowTempAutoCreationOnSend anonymousProducerAdvisorySupport cacheTempDestinations
            dedicatedTaskRunner enableMessageExpirationOnActiveDurableSubs keepDurableSubsActive
            monitorConnectionSplits networkConnectionStartAsync networkConnectorStartAsync
            populateJMSXUserID rejectDurableConsumers rollbackOnlyOnAsyncException
            splitSystemUsageForProducersConsumers start useAuthenticatedPrincipalForJMSXUserID
            useMirroredQueues useTempMirroredQueues useVirtualDestSubs
            useVirtualDestSubsOnCreation useVirtualTopics""",
        ),
        (
            INT,
            """maxPurgedDestinationsPerSweep maxSchedulerRepeatAllowed maxUncommittedCount
            schedulePeriodForDestinationPurge""",
        ),
        (POSITIVE, "maxInflatedDataSize timeBeforePurgeTempDestinations"),
        (whole(0, 100), "consumerSystemUsagePortion producerSystemUsagePortion"),
        (whole(1, 10), "persistenceThreadPriority taskRunnerPriority"),
        (LONG, "offlineDurableSubscriberTimeout"),
        (PERIOD, "offlineDurableSubscriberTaskSchedule"),
    ),
    {
        "destinationInterceptors": many("mirroredQueue virtualDestinationInterceptor"),
        "destinationPolicy": single("policyMap"),
        "destinations": many(DESTINATION_KINDS),
        "networkConnectors": many("networkConnector"),
        "persistenceAdapter": single("kahaDB"),
        "plugins": many(
            """authorizationPlugin discardingDLQBrokerPlugin forcePersistencyModeBrokerPlugin
            redeliveryPlugin statisticsBrokerPlugin timeStampingBrokerPlugin
            traceBrokerPathPlugin"""
        ),
        "systemUsage": single("systemUsage"),
        "transportConnectors": many("transportConnector"),
    },
)

_ROUTING = {
    **dict.fromkeys(
        DESTINATION_KINDS.split(),
        Kind(typed((DESTINATION, "physicalName"), (FLAG, "DLQ")), required=("physicalName",)),
    ),
    "mirroredQueue": Kind(
        typed((FLAG, "copyMessage"), (AFFIX, "prefix postfix")), aim=("prefix", "postfix")
    ),
    "virtualDestinationInterceptor": Kind(
        slots={
            "virtualDestinations": many(
                "compositeQueue compositeTopic virtualTopic", always_written=True
            )
        }
    ),
    "compositeQueue": _COMPOSITE,
    "compositeTopic": _COMPOSITE,
    "filteredDestination": Kind(
        typed((DESTINATION, "queue topic"), (SELECTOR, "selector")),
        required=("selector",),
        aim=("queue", "topic"),
    ),
    "virtualTopic": Kind(
        typed(
            (FLAG, "concurrentSend dropOnResourceLimit local selectorAware"),
            (FLAG, "setOriginalDestination transactedSend"),
            (DESTINATION, "name"),
            (AFFIX, "prefix postfix"),
        ),
        aim=("name", "prefix", "postfix"),
        unlimited_without="name",
    ),
}

_AUTHORIZATION = {
    "authorizationPlugin": Kind(
        slots={"map": single(f"authorizationMap {LDAP_MAP}")}, required=("map",)
    ),
    "authorizationMap": Kind(
        slots={
            "authorizationEntries": many(
                "authorizationEntry", needs_target=True, always_written=True
            ),
            "defaultEntry": single("authorizationEntry tempDestinationAuthorizationEntry"),
            "tempDestinationAuthorizationEntry": single("tempDestinationAuthorizationEntry"),
        }
    ),
    "authorizationEntry": _RIGHTS,
    "tempDestinationAuthorizationEntry": Kind(_RIGHTS.attributes),
    LDAP_MAP: Kind(
        typed(
            (_SEARCH_BASE, " ".join(_SEARCH_BASES)),
            (FLAG, "legacyGroupMapping refreshDisabled"),
            (INT, "refreshInterval"),
            (
                matching(r"[A-Za-z][\w-]*", "the name of an LDAP attribute or class"),
                """groupNameAttribute groupObjectClass permissionGroupMemberAttribute
                userNameAttribute userObjectClass""",
            ),
            (
                matching(r"\(.+\)", "an LDAP filter, such as (cn=Read)"),
                """adminPermissionGroupSearchFilter readPermissionGroupSearchFilter
                writePermissionGroupSearchFilter""",
            ),
        ),
        required=_SEARCH_BASES,
        aim=tuple(f"{right}PermissionGroupSearchFilter" for right in ("admin", "read", "write")),
    ),
}

_OTHER_PLUGINS = {
    "discardingDLQBrokerPlugin": Kind(
        typed(
            (FLAG, "dropAll dropTemporaryQueues dropTemporaryTopics"),
            (REGEXES, "dropOnly"),
            (INT, "reportInterval"),
        ),
        aim=("dropAll", "dropOnly", "dropTemporaryQueues", "dropTemporaryTopics"),
        unlimited_without="dropAll",
    ),
    "forcePersistencyModeBrokerPlugin": Kind(
        typed((FLAG, "persistenceFlag")),
        aim=("persistenceFlag",),
        unlimited_without="persistenceFlag",
    ),
    "redeliveryPlugin": Kind(
        typed((FLAG, "fallbackToDeadLetter sendToDlqIfMaxRetriesExceeded")),
        {"redeliveryPolicyMap": single("redeliveryPolicyMap")},
    ),
    "redeliveryPolicyMap": Kind(
        slots={
            "defaultEntry": single("redeliveryPolicy"),
            "redeliveryPolicyEntries": many("redeliveryPolicy", needs_target=True),
        }
    ),
    "redeliveryPolicy": Kind(
        TARGET
        | typed(
            (FLAG, "preDispatchCheck useCollisionAvoidance useExponentialBackOff"),
            (LONG, "initialRedeliveryDelay maximumRedeliveryDelay redeliveryDelay"),
            (INT, "maximumRedeliveries"),
            (SHORT, "collisionAvoidancePercent"),
            (DECIMAL, "backOffMultiplier"),
        ),
        aim=TARGET_AIM,
    ),
    "statisticsBrokerPlugin": Kind(),
    "timeStampingBrokerPlugin": Kind(
        typed(
            (FLAG, "futureOnly processNetworkMessages"), (LONG, "ttlCeiling zeroExpirationOverride")
        )
    ),
    "traceBrokerPathPlugin": Kind(typed((NAME, "stampProperty"))),
}

_CONNECTORS = {
    "networkConnector": Kind(
        typed(
            (
                FLAG,
                """advisoryForFailedForward alwaysSyncSend bridgeTempDestinations
                checkDuplicateMessagesOnDuplex conduitNetworkQueueSubscriptions conduitSubscriptions
                decreaseNetworkConsumerPriority dispatchAsync duplex dynamicOnly gcDestinationViews
                staticBridge suppressDuplicateQueueSubscriptions suppressDuplicateTopicSubscriptions
                syncDurableSubs useBrokerNameAsIdSees useCompression useVirtualDestSubs""",
            ),
            (INT, "advisoryAckPercentage advisoryPrefetchSize consumerPriorityBase"),
            (INT, "consumerTTL messageTTL networkTTL"),
            (POSITIVE, "prefetchSize"),
            (LONG, "gcSweepTime"),
            (NAME, "brokerName clientIdToken name"),
            (matching(r"[\w.~@-]{1,100}", "the name of a broker user"), "userName"),
            (DESTINATION, "destinationFilter"),
            (BRIDGE_URI, "uri"),
        ),
        dict.fromkeys(_BRIDGED_LISTS, many(DESTINATION_KINDS, indivisible=True)),
        required=("uri",),
        aim=("destinationFilter", "staticBridge", *_BRIDGED_LISTS),
    ),
    "transportConnector": Kind(
        typed(
            (one_of("openwire", "amqp", "stomp", "mqtt", "websocket"), "name"),
            (FLAG, "rebalanceClusterClients updateClusterClients updateClusterClientsOnRemove"),
            (FLAG, "allowLinkStealing auditNetworkProducers"),
            (POSITIVE, "maximumConsumersAllowedPerConnection maximumProducersAllowedPerConnection"),
        ),
        required=("name",),
    ),
}

_STORE_AND_MEMORY = {
    "kahaDB": Kind(
        typed(
            (
                FLAG,
                """checkForCorruptJournalFiles checksumJournalFiles cleanupOnStop
                compactAcksIgnoresStoreGrowth concurrentStoreAndDispatchQueues
                concurrentStoreAndDispatchTopics enableAckCompaction enableJournalDiskSyncs
                enableSubscriptionStatistics""",
            ),
            (whole(5000, 25000, "long"), "checkpointInterval"),
            (whole(1000, 3000), "indexWriteBatchSize"),
            (whole(1, 1_000_000), "indexCacheSize"),
            (COUNT, "compactAcksAfterNoGC"),
            (PERIOD, "cleanupInterval journalDiskSyncInterval"),
            (one_of("always", "periodic", "never"), "journalDiskSyncStrategy"),
            (one_of("sparse_file", "os_kernel_copy", "zeros"), "preallocationStrategy"),
        )
    ),
    "systemUsage": Kind(
        typed((FLAG, "sendFailIfNoSpace"), (LONG, "sendFailIfNoSpaceAfterTimeout")),
        {"memoryUsage": single("memoryUsage")},
    ),
    "memoryUsage": Kind(typed((whole(0, 70), "percentOfJvmHeap"))),
}

KINDS: dict[str, Kind] = {
    "broker": _BROKER,
    **POLICY_KINDS,
    **_ROUTING,
    **_AUTHORIZATION,
    **_OTHER_PLUGINS,
    **_CONNECTORS,
    **_STORE_AND_MEMORY,
}
