package mqplane;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.broker.region.Destination;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.BrokerId;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerId;

/**
 * Takes in what bridges bring.
 *
 * <p>ActiveMQ drops a message whose id it knows, and tells the sender that all is well. A queue's
 * message that comes back has a known id, and both brokers then delete their copies. So each
 * arrival is stored under an id that was never used, and keeps its own as the text that clients
 * see. docs/inside-a-network.md has the whole argument.
 */
final class Arrivals extends BrokerFilter {
    private static final String ID_PREFIX = "ID:arrival-";

    private final String producerName = ID_PREFIX + UUID.randomUUID();
    private final AtomicLong sequence = new AtomicLong();
    private final Sightings sightings = new Sightings();
    private final ThreadLocal<List<String>> servedQueues = new ThreadLocal<>();

    Arrivals(Broker next) {
        super(next);
    }

    static boolean isRenamed(MessageId id) {
        return id.getTextView() != null
            && id.getProducerId().getConnectionId().startsWith(ID_PREFIX);
    }

    @Override
    public void addConnection(ConnectionContext context, ConnectionInfo info) throws Exception {
        if (context.isNetworkConnection()) {
            Bridges.notePeer();
            // After a reconnection, ActiveMQ drops what is older than its producer's last message.
            context.setReconnect(false);
        }
        super.addConnection(context, info);
    }

    @Override
    public void send(ProducerBrokerExchange exchange, Message message) throws Exception {
        if (message.getBrokerPath() == null || message.isAdvisory()
                || !exchange.getConnectionContext().isNetworkConnection()) {
            super.send(exchange, message);
        } else if (message.getDestination().isQueue()) {
            message.setMessageId(unusedId(message.getMessageId()));
            message.setBrokerPath(withoutRepeats(message.getBrokerPath()));
            super.send(exchange, message);
        } else {
            sightings.publishOnce(message, () -> publish(exchange, message));
        }
    }

    /** A virtual topic finds its consumer queues here, on the thread that publishes. */
    @Override
    public Set<Destination> getDestinations(ActiveMQDestination pattern) {
        Set<Destination> found = super.getDestinations(pattern);
        List<String> served = servedQueues.get();
        if (served == null || !pattern.isQueue()) {
            return found;
        }
        Set<Destination> unserved = new HashSet<>(found);
        unserved.removeIf(queue -> served.contains(queue.getName()));
        return unserved;
    }

    private boolean publish(ProducerBrokerExchange exchange, Message message) throws Exception {
        servedQueues.set(VirtualTopics.servedQueues(message));
        try {
            super.send(exchange, message);
            return !exchange.getConnectionContext().isDontSendReponse();
        } finally {
            servedQueues.remove();
        }
    }

    /** An audit walks over every number that its queue did not see, so no run is very long. */
    private MessageId unusedId(MessageId known) {
        long number = sequence.incrementAndGet();
        ProducerId producer = new ProducerId();
        producer.setConnectionId(producerName);
        producer.setValue(number >> 20);
        MessageId id = new MessageId(producer, number);
        id.setTextView(known.getTextView() == null ? known.toString() : known.getTextView());
        return id;
    }

    /** The path would otherwise grow with every move. The last broker stays last. */
    private static BrokerId[] withoutRepeats(BrokerId[] path) {
        List<BrokerId> brokers = new ArrayList<>();
        for (BrokerId broker : path) {
            brokers.remove(broker);
            brokers.add(broker);
        }
        return brokers.toArray(new BrokerId[0]);
    }
}
