package mqplane;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import javax.sql.DataSource;
import org.apache.activemq.broker.BrokerService;
import org.postgresql.Driver;

/** This instance's connections to PostgreSQL. */
final class Database {
    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private static final int POOL_SIZE = 10;
    /** A message can be large, and the driver would otherwise hold a whole result in memory. */
    private static final int ROWS_AT_ONCE = 8;
    // A queue's size swings faster than its statistics, so every plan must walk an index.
    private static final String PLAN_OPTIONS = "-c enable_seqscan=off -c enable_bitmapscan=off"
        + " -c enable_sort=off -c enable_hashjoin=off -c enable_mergejoin=off -c jit=off";
    private static final String SESSION_OPTIONS = PLAN_OPTIONS + " -c synchronous_commit=on"
        + " -c default_transaction_isolation=read\\ committed"
        + " -c idle_session_timeout=0 -c tcp_keepalives_idle=60";

    private final String url;
    private final Properties login = new Properties();
    private final BrokerService broker;
    private final HikariDataSource pool = new HikariDataSource();
    private volatile long term;

    Database(Map<String, String> settings, BrokerService broker) throws IOException {
        this.broker = broker;
        url = settings.get("url");
        login.put("user", settings.get("role"));
        login.put("password", settings.get("password"));
        login.put("currentSchema", settings.get("schema"));
        login.put("targetServerType", "primary");
        login.put("connectTimeout", "3");
        login.put("tcpKeepAlive", "true");
        login.put("gssEncMode", "disable");
        login.put("logServerErrorDetail", "false"); // it can quote a message
        useTls(settings.get("sslMode"), settings.get("authorities"));
        configurePool();
    }

    /** It opens no connection until it is first asked for one. */
    DataSource pool() {
        return pool;
    }

    /** Outside the pool, so that no load can keep the lease waiting. */
    Connection connectForLease(int timeoutSeconds) throws SQLException {
        Properties options = options("lease", timeoutSeconds, timeoutSeconds - 1);
        // A statement is then one message, and a process cannot freeze half-way through it.
        options.put("preferQueryMode", "simple");
        return new Driver().connect(url, options);
    }

    /** The pool's connections are good for this term of the lease alone. */
    void beginTerm(long won) {
        term = won;
        pool.setConnectionInitSql("SELECT require_term(" + won + ")");
    }

    long term() {
        return term;
    }

    void close() {
        pool.close();
    }

    <T> List<T> select(RowReader<T> reader, String sql, Object... values) throws SQLException {
        try (Connection connection = pool.getConnection();
                PreparedStatement statement = prepare(connection, sql, values);
                ResultSet rows = statement.executeQuery()) {
            List<T> found = new ArrayList<>();
            while (rows.next()) {
                found.add(reader.read(rows));
            }
            connection.commit();
            return found;
        }
    }

    long number(String sql, Object... values) throws SQLException {
        return select(row -> row.getLong(1), sql, values).get(0);
    }

    int change(String sql, Object... values) throws SQLException {
        try (Connection connection = pool.getConnection();
                PreparedStatement statement = prepare(connection, sql, values)) {
            int rows = statement.executeUpdate();
            connection.commit();
            return rows;
        }
    }

    /**
     * Ends the process at once. Nobody knows whether a failed commit took place, so only a fresh
     * read of the store is right, and clients must see a lost connection and not a refusal.
     */
    static void giveUp(Throwable error) {
        Launcher.halt("The broker's store failed", error);
    }

    static PreparedStatement prepare(Connection connection, String sql, Object... values)
            throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        for (int index = 0; index < values.length; index++) {
            statement.setObject(index + 1, values[index]);
        }
        return statement;
    }

    private void useTls(String mode, String authorities) throws IOException {
        login.put("sslmode", mode);
        if (!authorities.isEmpty()) {
            Path file = Path.of(System.getProperty("java.io.tmpdir"), "database-authorities.pem");
            login.put("sslrootcert", Files.writeString(file, authorities).toString());
        } else if (mode.startsWith("verify")) {
            login.put("sslfactory", "org.postgresql.ssl.DefaultJavaSSLFactory");
        }
    }

    private Properties options(String purpose, int socketSeconds, int statementSeconds) {
        Properties options = new Properties();
        options.putAll(login);
        options.put("ApplicationName", "mqplane " + purpose);
        options.put("socketTimeout", String.valueOf(socketSeconds));
        options.put("options", SESSION_OPTIONS + " -c statement_timeout=" + statementSeconds + "s");
        return options;
    }

    private void configurePool() {
        // Long enough to count a deep queue. The lease notices a silent server much sooner.
        Properties options = options("store", 300, 290);
        options.put("defaultRowFetchSize", String.valueOf(ROWS_AT_ONCE));
        pool.setPoolName("store");
        pool.setDriverClassName(Driver.class.getName());
        pool.setJdbcUrl(url);
        pool.setDataSourceProperties(options);
        pool.setMaximumPoolSize(POOL_SIZE);
        pool.setMinimumIdle(1);
        pool.setIdleTimeout(60_000);
        pool.setConnectionTimeout(300_000);
        pool.setAutoCommit(false); // rows come a few at a time only within a transaction
        pool.setIsolateInternalQueries(true);
        pool.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
        // ActiveMQ takes some failed reads for empty results, which would hide messages.
        pool.setExceptionOverride(new SQLExceptionOverride() {
            @java.lang.Override
            public SQLExceptionOverride.Override adjudicate(SQLException error) {
                if (!broker.isStopping()) {
                    giveUp(error);
                }
                return SQLExceptionOverride.Override.CONTINUE_EVICT;
            }
        });
    }
}
