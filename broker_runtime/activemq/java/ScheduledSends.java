package mqplane;

import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.scheduler.SchedulerBroker;

/**
 * A scheduler deletes a job as soon as its send returns, even if flow control has only parked the
 * message in memory or refused it. So its sends either store the message or wait for room.
 */
final class ScheduledSends {
    /** A plugin that adds no filter. */
    static Broker secure(Broker next) throws ReflectiveOperationException {
        if (next.getAdaptor(SchedulerBroker.class) instanceof SchedulerBroker scheduler) {
            ConnectionContext sender =
                (ConnectionContext) Policies.field(SchedulerBroker.class, "context").get(scheduler);
            sender.setProducerFlowControl(false);
            sender.setNetworkConnection(true); // the only kind that sendFailIfNoSpace spares
        }
        return next;
    }
}
