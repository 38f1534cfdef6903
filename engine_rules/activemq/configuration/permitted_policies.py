"""What is permitted inside <destinationPolicy>."""

from engine_rules.activemq.configuration.kinds import Kind, many, single, typed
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
    SIZE,
    matching,
    whole,
)

DESTINATION_KINDS = "queue topic tempQueue tempTopic"
TARGET = typed((DESTINATION, "queue topic"), (FLAG, "tempQueue tempTopic"))
TARGET_AIM = (*TARGET, "destination")

# A running broker can give these to a destination that exists, or to its next consumer.
LIVE_POLICY_ATTRIBUTES = typed(
    (
        FLAG,
        """advancedMessageStatisticsEnabled advancedNetworkStatisticsEnabled advisoryForConsumed
        advisoryForDelivery advisoryForDiscardingMessages advisoryForDispatched
        advisoryForFastProducers advisoryForSlowConsumers advisoryWhenFull
        allConsumersExclusiveByDefault allowTempDestinationStealing alwaysRetroactive
        doOptimzeMessageStorage gcInactiveDestinations gcWithNetworkConsumers
        includeBodyForAdvisory lazyDispatch optimizedDispatch persistJMSRedelivered
        producerFlowControl reduceMemoryFootprint sendAdvisoryIfNoConsumers
        sendDuplicateFromStoreToDLQ sendFailIfNoSpace strictOrderDispatch useConsumerPriority
        usePrefetchExtension""",
    ),
    (
        INT,
        """consumersBeforeDispatchStarts cursorMemoryHighWaterMark durableTopicPrefetch
        maxBrowsePageSize maxExpirePageSize maxPageSize
        optimizeMessageStoreInFlightLimit queueBrowserPrefetch queuePrefetch
        storeUsageHighWaterMark timeBeforeDispatchStarts topicPrefetch""",
    ),
    (
        LONG,
        """blockedProducerWarningInterval expireMessagesPeriod inactiveTimeoutBeforeGC
        inactiveTimoutBeforeGC minimumMessageSize sendFailIfNoSpaceAfterTimeout""",
    ),
    (SIZE, "memoryLimit"),
)

_GROUP_MAP = matching(
    r"simple|cached(\?cacheSize=[1-9][0-9]{0,5})?"
    r"|bucket(\?(bucketCount|cacheSize)=[1-9][0-9]{0,5}(&(bucketCount|cacheSize)=[1-9][0-9]{0,5})?)?",
    "simple, cached or bucket",
)
_TABLE_SIZE = whole(1, 2**24)  # allocated at once, for each destination
_RECOVERY = single(
    """fixedCountSubscriptionRecoveryPolicy fixedSizedSubscriptionRecoveryPolicy
    lastImageSubscriptionRecoveryPolicy noSubscriptionRecoveryPolicy
    retainedMessageSubscriptionRecoveryPolicy timedSubscriptionRecoveryPolicy"""
)
_DEAD_LETTERS = typed(
    (FLAG, "enableAudit processExpired processNonPersistent"),
    (COUNT, "maxAuditDepth maxProducersToAudit"),
    (LONG, "expiration"),
)
_EVICTION = typed((INT, "evictExpiredMessagesHighWatermark"), (FLAG, "expiryCheckEnabled"))
_SLOW_CONSUMERS = typed(
    (FLAG, "abortConnection ignoreNetworkConsumers"),
    (LONG, "maxSlowCount maxSlowDuration"),
    (PERIOD, "checkPeriod"),
    (NAME, "name"),
)
_WITHOUT_SETTINGS = """defaultNetworkBridgeFilterFactory fileCursor fileDurableSubscriberCursor
    fileQueueCursor lastImageSubscriptionRecoveryPolicy noSubscriptionRecoveryPolicy
    priorityDispatchPolicy priorityNetworkDispatchPolicy roundRobinDispatchPolicy
    simpleDispatchPolicy simpleMessageGroupMapFactory storeCursor strictOrderDispatchPolicy
    vmCursor vmDurableCursor vmQueueCursor"""

POLICY_KINDS = {
    "policyMap": Kind(
        slots={
            "defaultEntry": single("policyEntry"),
            "policyEntries": many("policyEntry", needs_target=True),
        }
    ),
    "policyEntry": Kind(
        TARGET
        | LIVE_POLICY_ATTRIBUTES
        | typed(
            (FLAG, "enableAudit prioritizedMessages useCache useTopicSubscriptionInflightStats"),
            (COUNT, "maxAuditDepth maxProducersToAudit maxQueueAuditDepth"),
            # Not live: only a start shows whether the store has more, and can be rolled back.
            (INT, "maxDestinations"),
            (_GROUP_MAP, "messageGroupMapFactoryType"),
        ),
        {
            "deadLetterStrategy": single(
                "discarding individualDeadLetterStrategy sharedDeadLetterStrategy"
            ),
            "destination": single(DESTINATION_KINDS, indivisible=True),
            "dispatchPolicy": single(
                """clientIdFilterDispatchPolicy priorityDispatchPolicy priorityNetworkDispatchPolicy
                roundRobinDispatchPolicy simpleDispatchPolicy strictOrderDispatchPolicy"""
            ),
            "messageEvictionStrategy": single(
                """oldestMessageEvictionStrategy oldestMessageWithLowestPriorityEvictionStrategy
                uniquePropertyMessageEvictionStrategy"""
            ),
            "messageGroupMapFactory": single(
                """cachedMessageGroupMapFactory messageGroupHashBucketFactory
                simpleMessageGroupMapFactory"""
            ),
            "networkBridgeFilterFactory": single(
                "conditionalNetworkBridgeFilterFactory defaultNetworkBridgeFilterFactory"
            ),
            "pendingDurableSubscriberPolicy": single(
                "fileDurableSubscriberCursor storeDurableSubscriberCursor vmDurableCursor"
            ),
            "pendingMessageLimitStrategy": single(
                "constantPendingMessageLimitStrategy prefetchRatePendingMessageLimitStrategy"
            ),
            "pendingQueuePolicy": single("fileQueueCursor storeCursor vmQueueCursor"),
            "pendingSubscriberPolicy": single("fileCursor vmCursor"),
            "slowConsumerStrategy": single(
                "abortSlowAckConsumerStrategy abortSlowConsumerStrategy"
            ),
            "subscriptionRecoveryPolicy": _RECOVERY,
        },
        aim=TARGET_AIM,
    ),
    **dict.fromkeys(_WITHOUT_SETTINGS.split(), Kind()),
    "discarding": Kind(_DEAD_LETTERS | typed((DESTINATION, "deadLetterQueue"))),
    "individualDeadLetterStrategy": Kind(
        _DEAD_LETTERS
        | typed(
            (AFFIX, "queuePrefix queueSuffix topicPrefix topicSuffix"),
            (FLAG, "destinationPerDurableSubscriber"),
            (FLAG, "useQueueForQueueMessages useQueueForTopicMessages"),
        ),
        aim=("queuePrefix", "queueSuffix", "topicPrefix", "topicSuffix"),
    ),
    "sharedDeadLetterStrategy": Kind(
        _DEAD_LETTERS,
        {"deadLetterQueue": single(DESTINATION_KINDS, indivisible=True)},
        aim=("deadLetterQueue",),
    ),
    "clientIdFilterDispatchPolicy": Kind(typed((NAME, "ptpClientId ptpSuffix"))),
    "oldestMessageEvictionStrategy": Kind(_EVICTION),
    "oldestMessageWithLowestPriorityEvictionStrategy": Kind(_EVICTION),
    "uniquePropertyMessageEvictionStrategy": Kind(_EVICTION | typed((NAME, "propertyName"))),
    "cachedMessageGroupMapFactory": Kind(typed((POSITIVE, "cacheSize"))),
    "messageGroupHashBucketFactory": Kind(
        typed((_TABLE_SIZE, "bucketCount"), (POSITIVE, "cacheSize"))
    ),
    "conditionalNetworkBridgeFilterFactory": Kind(
        typed(
            (INT, "rateDuration rateLimit replayDelay"),
            (FLAG, "replayWhenNoConsumers selectorAware"),
        )
    ),
    "storeDurableSubscriberCursor": Kind(typed((FLAG, "immediatePriorityDispatch useCache"))),
    "constantPendingMessageLimitStrategy": Kind(typed((INT, "limit"))),
    "prefetchRatePendingMessageLimitStrategy": Kind(typed((DECIMAL, "multiplier"))),
    "abortSlowConsumerStrategy": Kind(_SLOW_CONSUMERS),
    "abortSlowAckConsumerStrategy": Kind(
        _SLOW_CONSUMERS | typed((FLAG, "ignoreIdleConsumers"), (LONG, "maxTimeSinceLastAck"))
    ),
    "fixedCountSubscriptionRecoveryPolicy": Kind(typed((_TABLE_SIZE, "maximumSize"))),
    "fixedSizedSubscriptionRecoveryPolicy": Kind(
        typed((INT, "maximumSize"), (FLAG, "useSharedBuffer"))
    ),
    "retainedMessageSubscriptionRecoveryPolicy": Kind(
        slots={"wrapped": _RECOVERY}, required=("wrapped",)
    ),
    "timedSubscriptionRecoveryPolicy": Kind(typed((LONG, "recoverDuration"))),
}
