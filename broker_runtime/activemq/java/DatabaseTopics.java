package mqplane;

import org.apache.activemq.store.jdbc.Statements;

/**
 * ActiveMQ's JDBC store keeps only the last message that a durable subscriber acknowledged. So one
 * acknowledged out of turn, or expired, takes all earlier ones with it. These statements use the
 * table `pending` instead, which has a row for each message that a subscriber is still owed.
 */
final class DatabaseTopics extends Statements {
    private static final String SUBSCRIPTION = "subscription = (SELECT number FROM activemq_acks"
        + " WHERE container = ? AND client_id = ? AND sub_name = ? AND priority = 0)";
    private static final String OWED = " FROM pending JOIN activemq_msgs AS message USING (id)"
        + " WHERE " + SUBSCRIPTION + " AND message.xid IS NULL";
    private static final String DELIVERABLE = "SELECT id, msg" + OWED + " AND pending.xid IS NULL";

    static final String NEXT_OWED = DELIVERABLE
        + " AND id > ? AND id <= ? AND priority BETWEEN ? AND ? ORDER BY id LIMIT ?";
    static final String DELETE_CONSUMED = "DELETE FROM activemq_msgs AS message"
        + " WHERE container LIKE 'topic://%' AND xid IS NULL"
        + " AND NOT EXISTS (SELECT FROM pending WHERE pending.id = message.id)";
    static final String UNDO_PREPARED_ACKS =
        "UPDATE pending SET xid = NULL WHERE xid IS NOT NULL AND " + SUBSCRIPTION;

    @Override
    public String getUpdateDurableLastAckStatement() {
        return "DELETE FROM pending WHERE id = ? AND " + SUBSCRIPTION;
    }

    /** The message's id comes only as bytes 2 to 9 of the encoded transaction id. */
    @Override
    public String getUpdateDurableLastAckInTxStatement() {
        return "UPDATE pending SET xid = given.xid FROM (SELECT ?::text AS xid) AS given WHERE id ="
            + " ('x' || encode(substr(decode(given.xid, 'base64'), 2, 8), 'hex'))::bit(64)::bigint"
            + " AND " + SUBSCRIPTION;
    }

    @Override
    public String getFindAcksPendingOutcomeStatement() {
        return "SELECT pending.xid, container, client_id, sub_name"
            + " FROM pending JOIN activemq_acks ON number = subscription"
            + " WHERE pending.xid IS NOT NULL ORDER BY id";
    }

    @Override
    public String getFindAllDurableSubMessagesStatement() {
        return DELIVERABLE + " ORDER BY priority DESC, id";
    }

    @Override
    public String getDurableSubscriberMessageCountStatement() {
        return "SELECT count(*)" + OWED;
    }

    @Override
    public String getDurableSubscriberMessageCountStatementWithPriority() {
        return getDurableSubscriberMessageCountStatement();
    }
}
