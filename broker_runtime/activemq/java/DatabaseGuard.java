package mqplane;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.ConsumerBrokerExchange;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.broker.region.Subscription;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.TransactionId;

/**
 * The fence stops writes. This keeps an instance that wakes from a freeze from answering for work
 * done before it, or from its memory. It also refuses text that would make the store fail.
 */
final class DatabaseGuard extends BrokerFilter {
    /** Three names must fit one entry of an index. */
    private static final int LONGEST_NAME_BYTES = 800;

    private final DatabaseLease lease;

    DatabaseGuard(Broker next, DatabaseLease lease) {
        super(next);
        this.lease = lease;
    }

    static void checkName(String what, String name) {
        checkText(what, name);
        if (name != null && name.getBytes(UTF_8).length > LONGEST_NAME_BYTES) {
            throw new IllegalArgumentException(
                "On a JDBC store, " + what + " can have at most " + LONGEST_NAME_BYTES + " bytes.");
        }
    }

    static void checkText(String what, String text) {
        if (text != null && text.indexOf(0) >= 0) {
            throw new IllegalArgumentException(
                "On a JDBC store, " + what + " cannot have a NUL character.");
        }
    }

    @Override
    public void send(ProducerBrokerExchange exchange, Message message) throws Exception {
        checkName("a producer's id", String.valueOf(message.getMessageId().getProducerId()));
        super.send(exchange, message);
        lease.awaitConfirmation();
    }

    @Override
    public Subscription addConsumer(ConnectionContext context, ConsumerInfo info) throws Exception {
        if (info.isDurable()) {
            checkName("a durable subscriber's client id", context.getClientId());
            checkName("a subscription's name", info.getSubscriptionName());
            checkText("a subscription's selector", info.getSelector());
            checkText("a subscription's topic", info.getDestination().getPhysicalName());
        }
        return super.addConsumer(context, info);
    }

    @Override
    public void acknowledge(ConsumerBrokerExchange exchange, MessageAck ack) throws Exception {
        super.acknowledge(exchange, ack);
        lease.awaitConfirmation();
    }

    @Override
    public int prepareTransaction(ConnectionContext context, TransactionId id) throws Exception {
        int vote = super.prepareTransaction(context, id);
        lease.awaitConfirmation();
        return vote;
    }

    @Override
    public void commitTransaction(ConnectionContext context, TransactionId id, boolean onePhase)
            throws Exception {
        super.commitTransaction(context, id, onePhase);
        lease.awaitConfirmation();
    }

    @Override
    public void preProcessDispatch(MessageDispatch dispatch) {
        try {
            lease.awaitConfirmation();
        } catch (Exception error) {
            throw new IllegalStateException(error);
        }
        super.preProcessDispatch(dispatch);
    }
}
