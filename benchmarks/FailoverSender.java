import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import org.apache.activemq.ActiveMQConnectionFactory;

/**
 * ActiveMQ's own client, with its default settings. It reads a URL, a user and a password, then
 * sends persistent messages until one more line comes, and says how many were sent and failed.
 */
public class FailoverSender {
    public static void main(String[] arguments) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in));
        Connection connection = new ActiveMQConnectionFactory(input.readLine())
            .createConnection(input.readLine(), input.readLine());
        Session session = connection.createSession(Session.AUTO_ACKNOWLEDGE);
        MessageProducer producer = session.createProducer(session.createQueue("rolling"));
        producer.send(session.createTextMessage("first"));
        System.out.println("sending");
        int sent = 0;
        int failed = 0;
        for (boolean last = false; !last; Thread.sleep(5)) {
            last = input.ready();
            try {
                producer.send(session.createTextMessage("hello"));
                sent++;
            } catch (JMSException failure) {
                System.err.println("A send failed: " + failure);
                failed++;
            }
        }
        System.out.println(sent + " " + failed);
        Runtime.getRuntime().halt(0);
    }
}
