package mqplane;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.Principal;
import java.security.cert.X509Certificate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.TransportConnection;
import org.apache.activemq.broker.TransportConnector;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.jaas.UserPrincipal;
import org.apache.activemq.security.AbstractAuthenticationBroker;
import org.apache.activemq.security.SecurityContext;

/** Who may connect, and how many. Every protocol's connections pass through here. */
final class Gate extends AbstractAuthenticationBroker {
    /** No tenant's user name can hold an at sign. */
    private static final String PROBE = "@probe";

    private final Users users;
    private final byte[] probePassword;
    private final int limit;
    private final Map<String, Set<ConnectionContext>> admittedByProtocol = new HashMap<>();

    Gate(Broker next, Users users, String probePassword, int limit) {
        super(next);
        this.users = users;
        this.probePassword = probePassword.getBytes(UTF_8);
        this.limit = limit;
    }

    @Override
    public SecurityContext authenticate(String name, String password, X509Certificate[] peer) {
        Set<Principal> principals = name == null || password == null ? null : logIn(name, password);
        if (principals == null) {
            throw new SecurityException("User name [" + name + "] or password is invalid.");
        }
        return new SecurityContext(name) {
            @Override
            public Set<Principal> getPrincipals() {
                return principals;
            }
        };
    }

    @Override
    public void addConnection(ConnectionContext context, ConnectionInfo info) throws Exception {
        // Only the broker's own code arrives with a security context.
        if (context.getSecurityContext() != null) {
            super.addConnection(context, info);
            return;
        }
        SecurityContext security = authenticate(info.getUserName(), info.getPassword(), null);
        if (!PROBE.equals(security.getUserName())) {
            admit(context);
        }
        context.setSecurityContext(security);
        securityContexts.add(security);
        try {
            super.addConnection(context, info);
        } catch (Exception error) {
            release(context);
            securityContexts.remove(security);
            context.setSecurityContext(null);
            throw error;
        }
    }

    @Override
    public void removeConnection(ConnectionContext context, ConnectionInfo info, Throwable error)
            throws Exception {
        release(context);
        super.removeConnection(context, info, error);
    }

    private Set<Principal> logIn(String name, String password) {
        if (!PROBE.equals(name)) {
            return users.logIn(name, password);
        }
        boolean right = MessageDigest.isEqual(password.getBytes(UTF_8), probePassword);
        return right ? Set.of(new UserPrincipal(PROBE)) : null;
    }

    private synchronized void admit(ConnectionContext context) {
        String name = context.getConnector() instanceof TransportConnector c ? c.getName() : null;
        // Listeners are named protocol-tls and protocol-plain. Bridges come in by vm://.
        if (name == null || name.startsWith("vm:")) {
            return;
        }
        String protocol = name.substring(0, name.indexOf('-'));
        Set<ConnectionContext> admitted =
            admittedByProtocol.computeIfAbsent(protocol, unused -> new HashSet<>());
        if (admitted.size() >= limit) {
            admitted.removeIf(Gate::isGone);
        }
        if (admitted.size() >= limit) {
            throw new IllegalStateException(
                "The broker has reached its limit of " + limit + " " + protocol + " connections.");
        }
        admitted.add(context);
    }

    private synchronized void release(ConnectionContext context) {
        admittedByProtocol.values().forEach(admitted -> admitted.remove(context));
    }

    /** ActiveMQ drops a context without a word when a client sends its ConnectionInfo twice. */
    private static boolean isGone(ConnectionContext context) {
        return context.getConnection() instanceof TransportConnection connection
            && connection.isStopping();
    }
}
