package mqplane;

import org.apache.activemq.broker.BrokerService;

/** A pair's store in PostgreSQL. */
final class DatabaseStore {
    /** Before the start, and after the launcher has set its own handler of store failures. */
    static void prepare(BrokerService broker, Secrets secrets) throws Exception {}
}
