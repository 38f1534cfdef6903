package mqplane;

import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.region.BaseDestination;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.store.MessageRecoveryListener;
import org.apache.activemq.store.jdbc.JDBCTopicMessageStore;
import org.apache.activemq.util.ByteSequence;
import org.apache.activemq.util.SubscriptionKey;

/**
 * One topic's messages. Ids are not committed in their order, and ActiveMQ's reader would pass one
 * that is still open and never look back. This one reads only as far as all ids are settled.
 */
final class DatabaseTopicStore extends JDBCTopicMessageStore {
    private static final int PRIORITIES = 10;

    private final Database database;
    private final DatabaseWriters writers;
    /** For each subscription and priority, the id up to which everything has been read. */
    private final Map<SubscriptionKey, long[]> positions = new ConcurrentHashMap<>();

    DatabaseTopicStore(DatabaseMessages store, ActiveMQTopic topic, Database database,
            DatabaseWriters writers) throws IOException {
        super(store, store.getAdapter(), store.getWireFormat(), topic, null);
        this.database = database;
        this.writers = writers;
    }

    @Override
    public void addMessage(ConnectionContext context, Message message) throws IOException {
        Object writer = new Object();
        writers.begin(writer);
        try {
            super.addMessage(context, message);
        } finally {
            writers.end(writer);
        }
    }

    /** Given the ack, ActiveMQ would skip a message that the selector does not match. */
    @Override
    public void acknowledge(ConnectionContext context, String clientId, String name, MessageId id,
            MessageAck ack) throws IOException {
        if (!isForDuplicate(ack)) {
            super.acknowledge(context, clientId, name, id, null);
        }
    }

    /** A cursor that read a message just before its dispatch takes it for two, and removes one. */
    private static boolean isForDuplicate(MessageAck ack) {
        Throwable cause = ack == null ? null : ack.getPoisonCause();
        return cause != null && String.valueOf(cause.getMessage())
            .startsWith(BaseDestination.DUPLICATE_FROM_STORE_MSG_PREFIX);
    }

    @Override
    public void recoverNextMessages(String clientId, String name, int most,
            MessageRecoveryListener reader) throws Exception {
        long settled = persistenceAdapter.getNextSequenceId();
        writers.awaitThoseOpenNow();
        SubscriptionKey key = new SubscriptionKey(clientId, name);
        long[] position = positions.computeIfAbsent(key, unused -> new long[PRIORITIES]);
        int wanted = most;
        int priority = isPrioritizedMessages() ? PRIORITIES - 1 : 0;
        try (Connection connection = database.pool().getConnection()) {
            while (priority >= 0 && wanted > 0 && reader.hasSpace()) {
                try (PreparedStatement query =
                            owed(connection, key, priority, position[priority], settled, most);
                        ResultSet rows = query.executeQuery()) {
                    int read = 0;
                    for (; wanted > 0 && reader.hasSpace(); read++) {
                        if (!rows.next()) {
                            if (read < most) {
                                position[priority--] = settled;
                            }
                            break;
                        }
                        position[priority] = rows.getLong(1);
                        wanted -= reader.recoverMessage(messageIn(rows)) ? 1 : 0;
                    }
                }
            }
            connection.commit();
        }
    }

    @Override
    public void resetBatching(String clientId, String name) {
        positions.remove(new SubscriptionKey(clientId, name));
    }

    /** ActiveMQ would skip all that is older than a prepared acknowledgement's message. */
    @Override
    public void pendingCompletion(String clientId, String name, long id, byte priority) {}

    private PreparedStatement owed(Connection connection, SubscriptionKey key, int priority,
            long after, long upTo, int most) throws SQLException {
        boolean byPriority = isPrioritizedMessages();
        return Database.prepare(connection, DatabaseTopics.NEXT_OWED,
            destination.getQualifiedName(), key.getClientId(), key.getSubscriptionName(), after,
            upTo, byPriority ? priority : Byte.MIN_VALUE, byPriority ? priority : Byte.MAX_VALUE,
            most);
    }

    private Message messageIn(ResultSet row) throws IOException, SQLException {
        Message message = (Message) wireFormat.unmarshal(new ByteSequence(row.getBytes(2)));
        message.getMessageId().setBrokerSequenceId(row.getLong(1));
        return message;
    }
}
