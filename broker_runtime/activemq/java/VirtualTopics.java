package mqplane;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.Destination;
import org.apache.activemq.broker.region.DestinationInterceptor;
import org.apache.activemq.broker.region.virtual.VirtualDestination;
import org.apache.activemq.broker.region.virtual.VirtualDestinationInterceptor;
import org.apache.activemq.broker.region.virtual.VirtualTopic;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.Message;
import org.apache.activemq.filter.DestinationFilter;

/**
 * A publication can cross a bridge twice: as the topic's message, and as a consumer queue's copy.
 * So the topic's message names the queues whose copies travel by themselves.
 */
final class VirtualTopics {
    private static final String SERVED = "mqplaneServedQueues";
    private static final String LOCAL = "mqplaneLocalQueues";

    /**
     * Notes which queues get a copy here, since more may be made while the message waits for a
     * bridge. Returns them by the pattern with which the virtual topic will look for them.
     */
    static Map<ActiveMQDestination, Set<Destination>> noteLocalQueues(
            Message published, BrokerService broker) throws IOException {
        ActiveMQDestination target = published.getDestination();
        Map<ActiveMQDestination, Set<Destination>> queues = new HashMap<>();
        for (ActiveMQDestination topic : target.isComposite()
                ? List.of(target.getCompositeDestinations()) : List.of(target)) {
            Map<ActiveMQDestination, Set<Destination>> found = queuesOf(topic, broker);
            if (!found.isEmpty() && mayCross(topic, broker)) {
                queues.putAll(found);
            }
        }
        if (!queues.isEmpty()) {
            published.setProperty(LOCAL, String.join(",", namesOf(queues)));
        } else if (published.getProperty(LOCAL) != null) {
            published.removeProperty(LOCAL);
        }
        return queues;
    }

    static void nameServedQueues(Message leaving, BridgeEnd end, BrokerService broker) {
        try {
            Set<String> served = new TreeSet<>(servedQueues(leaving));
            // A scheduled message was noted when it was sent, which is not when it was published.
            List<String> local = leaving.getProperty(LOCAL) instanceof String names
                    && leaving.getProperty("scheduledJobId") == null
                ? split(names)
                : namesOf(queuesOf(leaving.getDestination(), broker));
            local.stream().filter(name -> end.carries(new ActiveMQQueue(name)))
                .forEach(served::add);
            if (leaving.getProperty(LOCAL) != null) {
                leaving.removeProperty(LOCAL);
            }
            // A client may publish a message that it received, with the names of its last journey.
            if (!served.isEmpty() || leaving.getProperty(SERVED) != null) {
                leaving.setProperty(SERVED, String.join(",", served));
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    static List<String> servedQueues(Message message) throws IOException {
        return message.getBrokerPath() != null
                && message.getProperty(SERVED) instanceof String names
            ? split(names)
            : List.of();
    }

    /** Every queue's copy bears the note too, so a topic that no bridge reads is spared it. */
    private static boolean mayCross(ActiveMQDestination topic, BrokerService broker) {
        Set<Destination> existing = broker.getRegionBroker().getDestinations(topic);
        return existing.isEmpty() || existing.stream()
            .flatMap(each -> each.getConsumers().stream())
            .map(subscription -> subscription.getConsumerInfo())
            .anyMatch(info -> info.isNetworkSubscription()
                || info.isDurable() && info.getSubscriptionName().startsWith("NC-DS_"));
    }

    private static Map<ActiveMQDestination, Set<Destination>> queuesOf(
            ActiveMQDestination topic, BrokerService broker) {
        Map<ActiveMQDestination, Set<Destination>> queues = new HashMap<>();
        for (DestinationInterceptor interceptor : broker.getDestinationInterceptors()) {
            if (topic.isTopic() && interceptor instanceof VirtualDestinationInterceptor virtual) {
                for (VirtualDestination each : virtual.getVirtualDestinations()) {
                    if (each instanceof VirtualTopic fan && DestinationFilter
                            .parseFilter(fan.getVirtualDestination()).matches(topic)) {
                        ActiveMQQueue pattern = new ActiveMQQueue(
                            fan.getPrefix() + topic.getPhysicalName() + fan.getPostfix());
                        queues.put(pattern, broker.getRegionBroker().getDestinations(pattern));
                    }
                }
            }
        }
        return queues;
    }

    private static List<String> namesOf(Map<ActiveMQDestination, Set<Destination>> queues) {
        return queues.values().stream().flatMap(Set::stream).map(Destination::getName).toList();
    }

    private static List<String> split(String names) {
        return names.isEmpty() ? List.of() : List.of(names.split(","));
    }
}
