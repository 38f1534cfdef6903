package mqplane;

import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.apache.activemq.broker.SslContext;

/** One TLS context for all listeners and bridges, whose identity can be replaced under them. */
final class Tls extends X509ExtendedKeyManager {
    /** A handshake asks for the key and the chain apart, so one under way needs the previous. */
    private record Identities(int number, Identity current, Identity previous) {
        String alias() {
            return Integer.toString(number);
        }

        Identity named(String alias) {
            return alias().equals(alias) ? current : previous;
        }
    }

    private volatile Identities identities;
    final SslContext context;

    Tls(Identity identity) throws GeneralSecurityException {
        identities = new Identities(0, identity, identity);
        context = new SslContext(
            new KeyManager[] {this}, Trust.following(() -> identity().trust), null);
        // The slow parts of setting up TLS, done here while the broker's XML is being read.
        context.getSSLContext().createSSLEngine();
    }

    Identity identity() {
        return identities.current();
    }

    void present(Identity identity) {
        identities = new Identities(identities.number() + 1, identity, identity());
    }

    @Override
    public String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
        Identities now = identities;
        return now.current().key.getAlgorithm().equals(keyType) ? now.alias() : null;
    }

    @Override
    public String chooseEngineServerAlias(String keyType, Principal[] issuers, SSLEngine engine) {
        return chooseServerAlias(keyType, issuers, null);
    }

    @Override
    public String[] getServerAliases(String keyType, Principal[] issuers) {
        String alias = chooseServerAlias(keyType, issuers, null);
        return alias == null ? null : new String[] {alias};
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return identities.named(alias).chain.clone();
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return identities.named(alias).key;
    }

    /** A bridge logs in with a password, and offers no certificate. */
    @Override
    public String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
        return null;
    }

    @Override
    public String[] getClientAliases(String keyType, Principal[] issuers) {
        return null;
    }
}
