import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.command.XATransactionId;

/** Arguments: URL, user, password, and one of prepare, commit and rollback. */
public class XaClient {
    public static void main(String[] arguments) throws Exception {
        XAConnection connection = new ActiveMQXAConnectionFactory(arguments[0])
            .createXAConnection(arguments[1], arguments[2]);
        connection.setClientID("reader");
        connection.start();
        XASession session = connection.createXASession();
        XAResource resource = session.getXAResource();
        if (arguments[3].equals("prepare")) {
            XATransactionId xid = new XATransactionId();
            xid.setGlobalTransactionId(new byte[] {1});
            xid.setBranchQualifier(new byte[] {2});
            resource.start(xid, XAResource.TMNOFLAGS);
            takeTwoAndPublish(session);
            resource.end(xid, XAResource.TMSUCCESS);
            resource.prepare(xid);
        } else {
            for (Xid xid : resource.recover(XAResource.TMSTARTRSCAN)) {
                if (arguments[3].equals("commit")) {
                    resource.commit(xid, false);
                } else {
                    resource.rollback(xid);
                }
            }
        }
        connection.close();
    }

    private static void takeTwoAndPublish(Session session) throws Exception {
        MessageConsumer news = session.createDurableSubscriber(session.createTopic("news"), "news");
        String first = ((TextMessage) news.receive(60_000)).getText();
        String second = ((TextMessage) news.receive(60_000)).getText();
        session.createProducer(session.createTopic("news"))
            .send(session.createTextMessage(first + "+" + second));
    }
}
