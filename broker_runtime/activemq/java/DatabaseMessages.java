package mqplane;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.File;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.XATransactionId;
import org.apache.activemq.store.MessageStore;
import org.apache.activemq.store.TopicMessageStore;
import org.apache.activemq.store.jdbc.JDBCPersistenceAdapter;
import org.apache.activemq.store.jdbc.TransactionContext;
import org.apache.activemq.store.jdbc.adapter.PostgresqlJDBCAdapter;

/** ActiveMQ's JDBC store, which here also knows its size and frees a topic's space promptly. */
final class DatabaseMessages extends JDBCPersistenceAdapter {
    private static final long UPKEEP_MILLISECONDS = 1000;
    private static final String DELETE_CONSUMED = """
        DELETE FROM activemq_msgs WHERE id = ANY (ARRAY(
            SELECT consumed.id FROM (
                SELECT container, priority, min(last_acked_id) AS id FROM activemq_acks
                WHERE container LIKE 'topic://%' GROUP BY container, priority
            ) AS slowest, LATERAL (
                SELECT id FROM activemq_msgs
                WHERE container = slowest.container AND priority = slowest.priority
                    AND id <= slowest.id AND xid IS NULL
                ORDER BY id LIMIT 50000
            ) AS consumed))""";
    private static final String DELETE_UNSUBSCRIBED = """
        DELETE FROM activemq_msgs WHERE container = ? AND xid IS NULL
            AND NOT EXISTS (SELECT FROM activemq_acks WHERE container = ?)""";

    private final Database database;
    private final DatabaseSize size;
    private volatile boolean hasTopics;

    DatabaseMessages(Database database, DatabaseLease lease) throws IOException {
        this.database = database;
        size = new DatabaseSize(database, "activemq_msgs", "msg");
        setDataSource(database.pool());
        setAdapter(new Dialect());
        setLocker(lease);
        setLockKeepAlivePeriod(0); // the lease renews itself
        setCreateTablesOnStartup(false);
        setCleanupPeriod(0); // ActiveMQ's own comes to each priority only every tenth time
        setChangeAutoCommitAllowed(false);
        setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    }

    @Override
    public void doStart() throws Exception {
        super.doStart();
        size.measureIfDue();
        getScheduledThreadPoolExecutor().scheduleWithFixedDelay(
            this::keepUp, UPKEEP_MILLISECONDS, UPKEEP_MILLISECONDS, MILLISECONDS);
    }

    @Override
    public long size() {
        return size.bytes();
    }

    /** None, so that nothing takes the node's free disk for the store's. */
    @Override
    public File getDirectory() {
        return null;
    }

    @Override
    public MessageStore createQueueMessageStore(ActiveMQQueue queue) throws IOException {
        DatabaseGuard.checkName("a queue's name", queue.getPhysicalName());
        return super.createQueueMessageStore(queue);
    }

    @Override
    public TopicMessageStore createTopicMessageStore(ActiveMQTopic topic) throws IOException {
        DatabaseGuard.checkName("a topic's name", topic.getPhysicalName());
        hasTopics = true;
        return super.createTopicMessageStore(topic);
    }

    @Override
    public long getLastProducerSequenceId(ProducerId id) throws IOException {
        DatabaseGuard.checkName("a producer's id", id.toString());
        return super.getLastProducerSequenceId(id);
    }

    @Override
    public String toString() {
        return "PostgreSQL";
    }

    private void keepUp() {
        try {
            if (hasTopics && database.change(DELETE_CONSUMED) > 0) {
                size.changed();
            }
            size.measureIfDue();
        } catch (SQLException error) {
            if (!getBrokerService().isStopping()) {
                Database.giveUp(error);
            }
        }
    }

    private final class Dialect extends PostgresqlJDBCAdapter {
        @Override
        public void doAddMessage(TransactionContext context, long sequence, MessageId id,
                ActiveMQDestination destination, byte[] data, long expiration, byte priority,
                XATransactionId xid) throws SQLException, IOException {
            super.doAddMessage(context, sequence, id, destination, data, expiration, priority, xid);
            size.added(data.length);
        }

        @Override
        public void doRemoveMessage(TransactionContext context, long sequence, XATransactionId xid)
                throws SQLException, IOException {
            super.doRemoveMessage(context, sequence, xid);
            size.changed();
        }

        @Override
        public void doRemoveAllMessages(TransactionContext context, ActiveMQDestination destination)
                throws SQLException, IOException {
            super.doRemoveAllMessages(context, destination);
            size.changed();
        }

        /** ActiveMQ would keep a topic's messages for ever once its last subscriber has left. */
        @Override
        public void doDeleteSubscription(TransactionContext context,
                ActiveMQDestination destination, String clientId, String name)
                throws SQLException, IOException {
            super.doDeleteSubscription(context, destination, clientId, name);
            if (destination.isTopic()) {
                String topic = destination.getQualifiedName();
                try (PreparedStatement statement = Database.prepare(
                        context.getConnection(), DELETE_UNSUBSCRIBED, topic, topic)) {
                    statement.executeUpdate();
                }
                size.changed();
            }
        }
    }
}
