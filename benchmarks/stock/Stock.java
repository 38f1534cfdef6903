import java.net.URI;
import org.apache.activemq.broker.BrokerFactory;
import org.apache.activemq.broker.BrokerService;

/** What `activemq start` does once its own launcher has built the class path. */
public class Stock {
    public static void main(String[] arguments) throws Exception {
        BrokerService broker = BrokerFactory.createBroker(new URI("xbean:activemq.xml"));
        broker.start();
        broker.waitUntilStopped();
    }
}
