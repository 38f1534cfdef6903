package mqplane;

import java.net.URI;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.PublishedAddressPolicy;
import org.apache.activemq.broker.TransportConnector;

/**
 * Where peers tell their clients to find this broker. ActiveMQ would give the machine's own name,
 * and the port of whichever listener comes first.
 */
final class PublishedAddress extends PublishedAddressPolicy {
    private final URI address;

    private PublishedAddress(URI address) {
        this.address = address;
    }

    static void set(BrokerService broker, String host) throws Exception {
        TransportConnector openWire = broker.getTransportConnectorByName("openwire-tls");
        if (openWire != null) {
            int port = openWire.getUri().getPort();
            String named = host.contains(":") ? "[" + host + "]" : host;
            PublishedAddress published =
                new PublishedAddress(new URI("ssl://" + named + ":" + port));
            broker.getTransportConnectors()
                .forEach(listener -> listener.setPublishedAddressPolicy(published));
        }
    }

    @Override
    public URI getPublishableConnectURI(TransportConnector listener) {
        return address;
    }
}
