package mqplane;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.ExceptionResponse;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerInfo;
import org.apache.activemq.command.Response;
import org.apache.activemq.command.SessionInfo;
import org.apache.activemq.command.WireFormatInfo;
import org.apache.activemq.openwire.OpenWireFormat;
import org.apache.activemq.openwire.OpenWireFormatFactory;

/** What an OpenWire client says when it connects and sends. The engines share no JMS package. */
final class RehearsalClient {
    static final String LOOPBACK = "127.0.0.1";
    private static final int PATIENCE_MILLISECONDS = 20_000;

    private final OpenWireFormat format =
        (OpenWireFormat) new OpenWireFormatFactory().createWireFormat();
    private final String password;
    private final Runnable beforeEachMessage;
    private DataInputStream input;
    private DataOutputStream output;

    RehearsalClient(String password, Runnable beforeEachMessage) {
        this.password = password;
        this.beforeEachMessage = beforeEachMessage;
    }

    /** Without a server's identity, it uses no TLS. */
    void send(int port, Identity server, int count) throws Exception {
        try (Socket socket = server == null
                ? new Socket(LOOPBACK, port)
                : trusting(server).getSocketFactory().createSocket(LOOPBACK, port)) {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(PATIENCE_MILLISECONDS);
            input = new DataInputStream(socket.getInputStream());
            output = new DataOutputStream(socket.getOutputStream());
            format.marshal(format.getPreferedWireFormatInfo(), output);
            format.renegotiateWireFormat((WireFormatInfo) format.unmarshal(input));
            converse(count);
        }
    }

    private void converse(int count) throws Exception {
        ConnectionInfo connection = new ConnectionInfo(new ConnectionId("rehearsal-" + hashCode()));
        connection.setClientId(connection.getConnectionId().getValue());
        connection.setPassword(password);
        SessionInfo session = new SessionInfo(connection, 1);
        ConsumerInfo advisories = new ConsumerInfo(session, 1);
        advisories.setDestination(new ActiveMQTopic("ActiveMQ.Advisory.TempQueue"));
        ProducerInfo producer = new ProducerInfo(session, 1);
        producer.setDestination(new ActiveMQQueue("rehearsal"));
        for (Command command : new Command[] {connection, session, advisories, producer}) {
            request(command);
        }
        for (int number = 1; number <= count; number++) {
            beforeEachMessage.run();
            ActiveMQTextMessage message = new ActiveMQTextMessage();
            message.setProducerId(producer.getProducerId());
            message.setMessageId(new MessageId(producer.getProducerId(), number));
            message.setDestination(producer.getDestination());
            message.setPersistent(true);
            message.setText("rehearsal");
            request(message);
        }
        request(connection.createRemoveCommand());
    }

    private void request(Command command) throws IOException {
        command.setResponseRequired(true);
        ByteArrayOutputStream frame = new ByteArrayOutputStream();
        format.marshal(command, new DataOutputStream(frame));
        frame.writeTo(output);
        Object reply;
        do {
            reply = format.unmarshal(input);
        } while (!(reply instanceof Response));
        if (reply instanceof ExceptionResponse refusal) {
            throw new IOException(refusal.getException());
        }
    }

    private static SSLContext trusting(Identity server)
            throws GeneralSecurityException, IOException {
        KeyStore anchors = KeyStore.getInstance(KeyStore.getDefaultType());
        anchors.load(null, null);
        anchors.setCertificateEntry("server", server.chain[0]);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(anchors);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }
}
