package mqplane;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.activemq.broker.BrokerFactory;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.SslContext;
import org.apache.activemq.util.DefaultIOExceptionHandler;
import org.slf4j.LoggerFactory;

/**
 * Starts one broker from its XML, with what must not be written there: secrets and logins.
 * The process lives exactly as long as the broker does, and says why it ends.
 */
public final class Launcher {
    private static final String FATAL_PREFIX = "mqplane fatal: ";

    private static volatile boolean askedToStop;
    private static volatile IOException storeFailure;

    public static void main(String[] arguments) {
        try {
            run();
        } catch (Throwable error) {
            die("The broker could not start", error);
        }
    }

    private static void run() throws Exception {
        Secrets secrets = Secrets.read(System.in);
        if (Boolean.getBoolean("mqplane.training")) {
            inBackground("training", Launcher::exitAtEndOfInput);
        }
        int connections = Integer.getInteger("mqplane.connections");
        Status status = new Status(connections);
        CompletableFuture<SslContext> tls = new CompletableFuture<>();
        inBackground("set-up", () -> {
            tls.complete(secrets.sslContext());
            Management.start(status, secrets.managementSecret());
        });

        BrokerFactory.setStartDefault(false);
        String file = System.getProperty("mqplane.brokerFile");
        BrokerService broker =
            BrokerFactory.createBroker(new URI("xbean:" + file + "?validate=false"));
        broker.setSslContext(tls.get());
        Users users = new Users(Path.of(System.getProperty("mqplane.usersFile")));
        long reserve = Long.getLong("mqplane.diskReserve");

        // Each plugin wraps those before it, so the last is the first that a client meets.
        List<BrokerPlugin> plugins = new ArrayList<>();
        if (broker.getPlugins() != null) {
            plugins.addAll(List.of(broker.getPlugins()));
        }
        plugins.add(next -> new DiskGuard(next, broker, reserve));
        plugins.add(next -> new Gate(next, users, secrets.managementSecret(), connections));
        broker.setPlugins(plugins.toArray(new BrokerPlugin[0]));
        noteStoreFailures(broker);

        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(broker), "shutdown"));
        broker.start();
        status.nowServing(broker);
        broker.waitUntilStopped();
        die("The broker stopped by itself", storeFailure);
    }

    private static void noteStoreFailures(BrokerService broker) {
        if (broker.getIoExceptionHandler() == null) {
            broker.setIoExceptionHandler(new DefaultIOExceptionHandler() {
                @Override
                public void handle(IOException error) {
                    storeFailure = error;
                    super.handle(error);
                }
            });
        }
    }

    private static void stop(BrokerService broker) {
        askedToStop = true;
        try {
            broker.stop();
        } catch (Exception error) {
            LoggerFactory.getLogger(Launcher.class).error("The broker did not stop cleanly", error);
        }
    }

    private static void exitAtEndOfInput() throws IOException {
        System.in.readAllBytes();
        Runtime.getRuntime().halt(0);
    }

    private static void die(String what, Throwable error) {
        if (askedToStop) {
            return;
        }
        try {
            String reason = error == null ? what + "." : what + ": " + rootCause(error);
            System.err.println(FATAL_PREFIX + reason.replaceAll("\\s+", " "));
            LoggerFactory.getLogger(Launcher.class).error(reason, error);
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    private static String rootCause(Throwable error) {
        for (int depth = 0; error.getCause() != null && depth < 20; depth++) {
            error = error.getCause();
        }
        String kind = error.getClass().getSimpleName();
        return error.getMessage() == null ? kind : error.getMessage() + " (" + kind + ")";
    }

    private interface Work {
        void run() throws Exception;
    }

    private static void inBackground(String name, Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (Throwable error) {
                die("The broker could not start", error);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
    }
}
