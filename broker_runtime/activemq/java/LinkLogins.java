package mqplane;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.security.MessageDigest;
import java.security.Principal;
import java.util.Set;
import java.util.UUID;
import org.apache.activemq.command.ConnectionInfo;

/** The logins of links: those that other brokers come with, and one for this broker's own ends. */
final class LinkLogins {
    static final String PREFIX = "@link";
    private static final String OWN_NAME = PREFIX + " of this broker";
    private static final String OWN_PASSWORD = UUID.randomUUID().toString();

    private static volatile Users peers;

    static Users read(Secrets secrets) throws IOException {
        return new Users(secrets.section("links").get("logins").lines().toList());
    }

    static void use(Users logins) {
        peers = logins;
    }

    static void signAsThisBroker(ConnectionInfo login) {
        login.setUserName(OWN_NAME);
        login.setPassword(OWN_PASSWORD);
    }

    /** Null if the name or the password is wrong. */
    static Set<Principal> logIn(String name, String password) {
        if (!OWN_NAME.equals(name)) {
            return peers.logIn(name, password);
        }
        boolean right =
            MessageDigest.isEqual(password.getBytes(UTF_8), OWN_PASSWORD.getBytes(UTF_8));
        return right ? Set.of() : null;
    }

    static boolean exists(String name) {
        return OWN_NAME.equals(name) || peers.principalsOf(name) != null;
    }

    static boolean isOwn(String name) {
        return OWN_NAME.equals(name);
    }
}
