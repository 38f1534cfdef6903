import jakarta.jms.*;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.Map;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.qpid.jms.JmsConnectionFactory;

/** Real OpenWire and AMQP clients, which the tests drive a tab-separated line at a time. */
public class Remote {
    static class Client {
        Connection connection;
        Session session;
        MessageConsumer consumer;
    }

    static final Map<String, Client> clients = new HashMap<>();

    public static void main(String[] args) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            try {
                System.out.println(carryOut(line.split("\t", -1)));
            } catch (JMSSecurityException refusal) {
                System.out.println("refused\t" + refusal.getMessage());
            } catch (JMSException failure) {
                System.out.println("failed\t" + failure.toString().replace('\n', ' '));
            }
        }
        System.exit(0);
    }

    static String carryOut(String[] words) throws JMSException {
        Client client = clients.computeIfAbsent(words[0], name -> new Client());
        switch (words[1]) {
            case "connect" -> {
                ConnectionFactory factory = words[2].startsWith("amqp")
                        ? new JmsConnectionFactory(words[2])
                        : new ActiveMQConnectionFactory(words[2]);
                client.connection = words[3].isEmpty()
                        ? factory.createConnection()
                        : factory.createConnection(words[3], words[4]);
                client.connection.setClientID(words[5]);
                client.connection.start();
                client.session = client.connection.createSession(Session.AUTO_ACKNOWLEDGE);
            }
            case "send" -> {
                try (var producer = client.session.createProducer(destination(client, words))) {
                    producer.setTimeToLive(Long.parseLong(words[5]));
                    producer.send(client.session.createTextMessage(words[4]));
                }
            }
            case "subscribe" -> client.consumer = words[4].equals("durable")
                    ? client.session.createDurableSubscriber((Topic) destination(client, words), "kept")
                    : client.session.createConsumer(destination(client, words));
            case "receive" -> {
                Message message = client.consumer.receive(Long.parseLong(words[2]));
                return message == null ? "none\t" : "ok\t" + message.getBody(String.class);
            }
            case "close" -> {
                if (client.connection != null) {
                    client.connection.close();
                }
            }
            default -> throw new IllegalArgumentException(words[1]);
        }
        return "ok\t";
    }

    static Destination destination(Client client, String[] words) throws JMSException {
        return words[2].equals("queue")
                ? client.session.createQueue(words[3])
                : client.session.createTopic(words[3]);
    }
}
