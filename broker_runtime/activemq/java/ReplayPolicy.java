package mqplane;

import java.util.HashMap;
import java.util.Map;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.Destination;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.BrokerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.NetworkBridgeFilter;
import org.apache.activemq.filter.MessageEvaluationContext;
import org.apache.activemq.network.ConditionalNetworkBridgeFilterFactory;
import org.apache.activemq.network.NetworkBridgeFilterFactory;

/** What the tenant's networkBridgeFilterFactory asks for. Without one, messages go back at once. */
record ReplayPolicy(boolean replays, boolean selectorAware, int delay, NetworkBridgeFilter rate) {
    /** ActiveMQ's filter for a broker that no message has seen does nothing but limit the rate. */
    private static final BrokerId[] NOWHERE = {new BrokerId("nowhere")};

    static ReplayPolicy of(NetworkBridgeFilterFactory chosen, ConsumerInfo demand) {
        if (chosen instanceof ConditionalNetworkBridgeFilterFactory set) {
            return new ReplayPolicy(
                set.isReplayWhenNoConsumers(),
                set.isSelectorAware(),
                set.getReplayDelay(),
                set.getRateLimit() == 0 ? null : set.create(demand, NOWHERE, -1, -1));
        }
        return new ReplayPolicy(chosen == null, true, 0, null);
    }

    boolean isWithinRate(MessageEvaluationContext context) throws Exception {
        return rate == null || rate.matches(context);
    }

    /** For one demand. It follows a live change of the destination policies. */
    static final class Cache {
        private final BrokerService broker;
        private final ConsumerInfo demand;
        private final Map<ActiveMQDestination, ReplayPolicy> byQueue = new HashMap<>();
        private PolicyMap basis;

        Cache(BrokerService broker, ConsumerInfo demand) {
            this.broker = broker;
            this.demand = demand;
        }

        synchronized ReplayPolicy of(Destination queue) {
            PolicyMap map = broker.getDestinationPolicy();
            if (map != basis) {
                byQueue.clear();
                basis = map;
            }
            return byQueue.computeIfAbsent(queue.getActiveMQDestination(), name -> {
                PolicyEntry entry = map == null ? null : map.getEntryFor(name);
                return ReplayPolicy.of(
                    entry == null ? null : entry.getNetworkBridgeFilterFactory(), demand);
            });
        }
    }
}
