package mqplane;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.network.NetworkConnector;
import org.apache.activemq.util.ServiceSupport;

/** The tenant's network connectors. */
final class Bridges {
    private static final long STOP_NANOSECONDS = TimeUnit.SECONDS.toNanos(2);

    /** Before the start. The last of the plugins is the first that a client meets. */
    static void prepare(BrokerService broker, Secrets secrets, Tls tls, List<BrokerPlugin> plugins)
            throws Exception {
        setPasswords(broker, secrets.section("bridge"));
    }

    static void nowServing(BrokerService broker) throws Exception {}

    static String report() {
        return "";
    }

    /** A connector reads its password each time it connects. */
    static void setPasswords(BrokerService broker, Map<String, String> passwordsByUser) {
        for (NetworkConnector connector : broker.getNetworkConnectors()) {
            connector.setPassword(passwordsByUser.get(connector.getUserName()));
        }
    }

    /** ActiveMQ would stop them in turn, and wait long for each peer that is silent. */
    static void stop(BrokerService broker) throws InterruptedException {
        List<Thread> stoppers = new ArrayList<>();
        for (NetworkConnector connector : broker.getNetworkConnectors()) {
            Thread stopper = new Thread(() -> ServiceSupport.dispose(connector), "bridge stopper");
            stopper.setDaemon(true);
            stopper.start();
            stoppers.add(stopper);
        }
        long deadline = System.nanoTime() + STOP_NANOSECONDS;
        for (Thread stopper : stoppers) {
            TimeUnit.NANOSECONDS.timedJoin(stopper, deadline - System.nanoTime());
        }
    }
}
