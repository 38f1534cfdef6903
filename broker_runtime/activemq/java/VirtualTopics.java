package mqplane;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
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

    static void nameServedQueues(Message leaving, BridgeEnd end, BrokerService broker) {
        try {
            Set<String> served = new TreeSet<>(servedQueues(leaving));
            for (DestinationInterceptor interceptor : broker.getDestinationInterceptors()) {
                if (interceptor instanceof VirtualDestinationInterceptor virtual) {
                    for (VirtualDestination each : virtual.getVirtualDestinations()) {
                        queuesOf(each, leaving.getDestination(), broker).stream()
                            .map(Destination::getActiveMQDestination)
                            .filter(end::carries)
                            .forEach(queue -> served.add(queue.getPhysicalName()));
                    }
                }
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
                && message.getProperty(SERVED) instanceof String names && !names.isEmpty()
            ? List.of(names.split(","))
            : List.of();
    }

    private static Set<Destination> queuesOf(
            VirtualDestination virtual, ActiveMQDestination topic, BrokerService broker) {
        if (virtual instanceof VirtualTopic fan
                && DestinationFilter.parseFilter(fan.getVirtualDestination()).matches(topic)) {
            String queues = fan.getPrefix() + topic.getPhysicalName() + fan.getPostfix();
            return broker.getRegionBroker().getDestinations(new ActiveMQQueue(queues));
        }
        return Set.of();
    }
}
