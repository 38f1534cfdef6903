package mqplane;

import java.io.File;
import java.net.URI;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.TransportConnector;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;
import org.apache.activemq.util.IOHelper;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.slf4j.LoggerFactory;

/**
 * Most of a first start goes into loading and compiling code. So a standby runs a throw-away broker
 * once: on a scratch store, on spare loopback ports, and with a password that only it knows.
 */
final class Rehearsal {
    private static final String ENGINE_LOGGER = "org.apache.activemq";
    private static final int MESSAGES = 300;
    private static final int SMALL_BYTES = 4 * 1024 * 1024;

    private final File directory = Launcher.path("rehearsalDirectory").toFile();
    private final String password = UUID.randomUUID().toString();
    private final List<String> schemes;
    private final boolean hasScheduler;
    private final Tls tls;
    private volatile boolean over;

    Rehearsal(BrokerService real, Tls tls) {
        this.tls = tls;
        schemes = real.getTransportConnectors().stream().map(c -> c.getUri().getScheme()).toList();
        hasScheduler = real.isSchedulerSupport();
    }

    void begin() {
        Configurator.setLevel(ENGINE_LOGGER, Level.OFF); // or the log would tell of a false start
        Launcher.inBackground("rehearsal", () -> {
            try {
                run();
            } catch (Exception | LinkageError error) {
                if (!over) {
                    LoggerFactory.getLogger(Rehearsal.class)
                        .warn("A takeover will be slower: {}", Causes.explain(error));
                }
            } finally {
                IOHelper.delete(directory);
                abandon();
            }
        });
    }

    /** It ends in the background, and holds up no takeover. */
    synchronized void abandon() {
        if (!over) {
            over = true;
            Configurator.setLevel(ENGINE_LOGGER, Level.INFO);
        }
    }

    boolean isOver() {
        return over;
    }

    private void run() throws Exception {
        IOHelper.delete(directory);
        BrokerService broker = scratchBroker();
        try {
            goOn();
            broker.start();
            for (TransportConnector connector : broker.getTransportConnectors()) {
                String scheme = connector.getUri().getScheme();
                if (scheme.equals("ssl") || scheme.equals("tcp")) {
                    goOn();
                    int port = connector.getServer().getSocketAddress().getPort();
                    new RehearsalClient(password, this::goOn)
                        .send(port, scheme.equals("ssl") ? tls.identity() : null, MESSAGES);
                }
            }
        } finally {
            broker.stop();
        }
        goOn();
        replayJournal();
    }

    /** A takeover replays what was written since the last checkpoint. */
    private void replayJournal() throws Exception {
        KahaDBPersistenceAdapter store = scratchStore();
        Index.discard(store.getDirectory());
        try {
            store.start();
        } finally {
            store.stop();
        }
    }

    private void goOn() {
        if (over) {
            throw new CancellationException();
        }
    }

    private BrokerService scratchBroker() throws Exception {
        BrokerService broker = new BrokerService();
        broker.setBrokerName("rehearsal");
        broker.setDataDirectoryFile(directory);
        broker.setUseShutdownHook(false);
        broker.getManagementContext().setCreateConnector(false);
        broker.setSchedulerSupport(hasScheduler);
        broker.setPersistenceAdapter(scratchStore());
        broker.setSslContext(tls.context);
        broker.setPlugins(new BrokerPlugin[] {next -> new BrokerFilter(next) {
            @Override
            public void addConnection(ConnectionContext context, ConnectionInfo info)
                    throws Exception {
                if (!password.equals(info.getPassword())) {
                    throw new SecurityException("This broker serves nobody.");
                }
                super.addConnection(context, info);
            }
        }});
        for (String scheme : schemes) {
            String address = RehearsalClient.LOOPBACK + ":0?wireFormat.maxFrameSize=" + SMALL_BYTES;
            broker.addConnector(new URI(scheme + "://" + address)).setName(scheme);
        }
        return broker;
    }

    private KahaDBPersistenceAdapter scratchStore() {
        KahaDBPersistenceAdapter store = new KahaDBPersistenceAdapter();
        store.setDirectory(new File(directory, "kahadb"));
        store.setJournalMaxFileLength(SMALL_BYTES);
        store.setJournalDiskSyncStrategy("never");
        store.setEnableIndexDiskSyncs(false);
        return store;
    }
}
