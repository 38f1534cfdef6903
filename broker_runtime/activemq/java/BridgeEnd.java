package mqplane;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Map;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.TransportConnection;
import org.apache.activemq.broker.TransportConnector;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.network.DemandForwardingBridgeSupport;
import org.apache.activemq.network.DemandSubscription;
import org.apache.activemq.network.NetworkBridgeConfiguration;

/**
 * A bridge that takes messages from this broker. The far end of a duplex bridge is one that
 * ActiveMQ makes by itself, and offers no way to.
 */
record BridgeEnd(DemandForwardingBridgeSupport bridge) {
    private static final Field DUPLEX;
    private static final Field DEMANDS;
    private static final Field SETTINGS;
    private static final Method PERMITS;

    static {
        try {
            Class<?> type = DemandForwardingBridgeSupport.class;
            DUPLEX = Policies.field(TransportConnection.class, "duplexBridge");
            DEMANDS = Policies.field(type, "subscriptionMapByLocalId");
            SETTINGS = Policies.field(type, "configuration");
            PERMITS = type.getDeclaredMethod("isPermissableDestination", ActiveMQDestination.class);
            PERMITS.setAccessible(true);
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException("this build's bridges are of an unknown kind", error);
        }
    }

    /** The bridge that is making this demand. Null if it has given the demand up meanwhile. */
    static BridgeEnd behind(ConsumerInfo demand, BrokerService broker) {
        for (Bridge opened : Bridges.opened().toList()) {
            if (new BridgeEnd(opened).subscription(demand) != null) {
                return new BridgeEnd(opened);
            }
        }
        for (TransportConnector listener : broker.getTransportConnectors()) {
            for (TransportConnection connection : listener.getConnections()) {
                if (read(DUPLEX, connection) instanceof DemandForwardingBridgeSupport answering
                        && new BridgeEnd(answering).subscription(demand) != null) {
                    return new BridgeEnd(answering);
                }
            }
        }
        return null;
    }

    DemandSubscription subscription(ConsumerInfo demand) {
        return (DemandSubscription) ((Map<?, ?>) read(DEMANDS, bridge)).get(demand.getConsumerId());
    }

    boolean keepsSelectorOf(ConsumerInfo demand) {
        return bridge instanceof Bridge ours
            ? !ours.merges(demand)
            : !((NetworkBridgeConfiguration) read(SETTINGS, bridge)).isConduitSubscriptions();
    }

    boolean carries(ActiveMQDestination name) {
        try {
            return (Boolean) PERMITS.invoke(bridge, name);
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException(error);
        }
    }

    private static Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException error) {
            throw new IllegalStateException(error);
        }
    }
}
