import java.beans.Introspector;
import java.beans.PropertyDescriptor;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.URI;
import java.util.Properties;
import java.util.StringJoiner;
import org.apache.activemq.broker.BrokerFactory;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.selector.SelectorParser;

/** Answers questions about an ActiveMQ build, one for each line of input. It starts no broker. */
public class EngineFacts {
    private static final String CLASSES_BY_ELEMENT =
        "META-INF/services/org/apache/xbean/spring/http/activemq.apache.org/schema/core";

    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] question = line.split(" ", 2);
            String answer;
            try {
                answer = answer(question[0], question[1]);
            } catch (Exception failure) {
                answer = "failed: " + failure.toString().replaceAll("\\s+", " ");
            }
            System.out.println("answer " + answer);
        }
        System.exit(0);
    }

    private static String answer(String verb, String subject) throws Exception {
        switch (verb) {
            case "setters":
                return setters(subject);
            case "parse":
                SelectorParser.parse(subject);
                return "ok";
            case "load":
                load(subject);
                return "ok";
            case "target":
                return load(subject).getDestinationPolicy().getEntryFor(new ActiveMQTopic("a"))
                    .getDestination().toString();
            default:
                throw new IllegalArgumentException(verb);
        }
    }

    private static BrokerService load(String file) throws Exception {
        return BrokerFactory.createBroker(new URI("xbean:" + file + "?validate=false"));
    }

    private static String setters(String element) throws Exception {
        Properties classes = new Properties();
        classes.load(ClassLoader.getSystemResourceAsStream(CLASSES_BY_ELEMENT));
        Class<?> type = Class.forName(classes.getProperty(element));
        StringJoiner setters = new StringJoiner(" ");
        for (PropertyDescriptor property : Introspector.getBeanInfo(type).getPropertyDescriptors()) {
            if (property.getWriteMethod() != null) {
                Class<?> parameter = property.getWriteMethod().getParameterTypes()[0];
                setters.add(property.getName() + ":" + parameter.getSimpleName());
            }
        }
        return setters.toString();
    }
}
