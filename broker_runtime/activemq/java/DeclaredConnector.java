package mqplane;

import java.util.List;
import java.util.Set;
import org.apache.activemq.network.BridgeFactory;
import org.apache.activemq.network.DemandForwardingBridge;
import org.apache.activemq.network.DiscoveryNetworkConnector;
import org.apache.activemq.network.NetworkBridgeConfiguration;
import org.apache.activemq.network.NetworkBridgeListener;
import org.apache.activemq.network.NetworkConnector;
import org.apache.activemq.transport.Transport;
import org.apache.activemq.transport.discovery.simple.SimpleDiscoveryAgent;

/** Makes the bridges of one of the tenant's network connectors, and keeps track of them. */
final class DeclaredConnector implements BridgeFactory {
    final NetworkConnector connector;
    final Tally tally = new Tally();
    private final int peers;
    private String lastFailure = "connecting";

    DeclaredConnector(NetworkConnector connector) {
        this.connector = connector;
        peers = connector instanceof DiscoveryNetworkConnector discovering
                && discovering.getDiscoveryAgent() instanceof SimpleDiscoveryAgent agent
            ? Set.copyOf(List.of(agent.getServices())).size()
            : 1;
    }

    @Override
    public DemandForwardingBridge createNetworkBridge(NetworkBridgeConfiguration settings,
            Transport local, Transport remote, NetworkBridgeListener listener) {
        retireEnded();
        Bridge bridge = new Bridge(settings, local, remote);
        bridge.setNetworkBridgeListener(listener);
        tally.add(bridge);
        return bridge;
    }

    /** Empty while it is up, which is when it reaches every peer that it names. */
    synchronized String trouble() {
        retireEnded();
        long reached = tally.bridges().stream().filter(Bridge::isUp).count();
        if (reached >= peers) {
            return "";
        }
        return peers == 1
            ? lastFailure
            : "It reaches " + reached + " of " + peers + " peers: " + lastFailure;
    }

    private synchronized void retireEnded() {
        for (Bridge bridge : tally.bridges()) {
            if (bridge.hasEnded()) {
                lastFailure = bridge.failure();
                tally.retire(bridge);
            }
        }
    }
}
