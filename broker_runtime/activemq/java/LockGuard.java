package mqplane;

import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.ConsumerBrokerExchange;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.TransactionId;

/**
 * A machine that wakes may have lost its lock, and clients' threads wake as soon as the keep-alive
 * does. So they check too: before they write, and again before the client hears of it.
 */
final class LockGuard extends BrokerFilter {
    private final Runnable check;

    LockGuard(Broker next, Runnable check) {
        super(next);
        this.check = check;
    }

    @Override
    public void send(ProducerBrokerExchange exchange, Message message) throws Exception {
        check.run();
        super.send(exchange, message);
        check.run();
    }

    @Override
    public void acknowledge(ConsumerBrokerExchange exchange, MessageAck ack) throws Exception {
        check.run();
        super.acknowledge(exchange, ack);
        check.run();
    }

    @Override
    public int prepareTransaction(ConnectionContext context, TransactionId id) throws Exception {
        check.run();
        int vote = super.prepareTransaction(context, id);
        check.run();
        return vote;
    }

    @Override
    public void commitTransaction(ConnectionContext context, TransactionId id, boolean onePhase)
            throws Exception {
        check.run();
        super.commitTransaction(context, id, onePhase);
        check.run();
    }
}
