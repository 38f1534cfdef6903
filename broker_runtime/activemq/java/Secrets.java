package mqplane;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.apache.activemq.broker.SslContext;

/** What arrives on standard input: a version line, then one value in base64 on each line. */
final class Secrets {
    private final String managementSecret;
    private final String keyPem;
    private final String certificatePem;
    private final String authorityPem;

    private Secrets(BufferedReader lines) throws IOException {
        managementSecret = next(lines);
        keyPem = next(lines);
        certificatePem = next(lines);
        authorityPem = next(lines);
    }

    static Secrets read(InputStream input) throws IOException {
        BufferedReader lines = new BufferedReader(new InputStreamReader(input, UTF_8));
        if (!"mqplane-secrets 1".equals(lines.readLine())) {
            throw new IOException("the node did not pass on the broker's secrets");
        }
        return new Secrets(lines);
    }

    String managementSecret() {
        return managementSecret;
    }

    SslContext sslContext() throws GeneralSecurityException, IOException {
        Certificate[] chain = certificates(certificatePem);
        byte[] der = Base64.getMimeDecoder().decode(keyPem.replaceAll("-----[A-Z ]+-----", ""));
        PrivateKey key = KeyFactory.getInstance(chain[0].getPublicKey().getAlgorithm())
            .generatePrivate(new PKCS8EncodedKeySpec(der));
        char[] noPassword = {};
        KeyStore own = emptyStore();
        own.setKeyEntry("broker", key, noPassword, chain);
        KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(own, noPassword);

        KeyStore trusted = emptyStore();
        for (Certificate authority : certificates(authorityPem)) {
            trusted.setCertificateEntry("authority-" + trusted.size(), authority);
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(trusted);

        SslContext context = new SslContext(keys.getKeyManagers(), trust.getTrustManagers(), null);
        // The slow parts of setting up TLS, done here while the broker's XML is being read.
        context.getSSLContext().createSSLEngine();
        return context;
    }

    /** JKS, because PKCS12 spends a long time deriving keys for a store that is never saved. */
    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }

    private static Certificate[] certificates(String pem) throws GeneralSecurityException {
        return CertificateFactory.getInstance("X.509")
            .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))
            .toArray(new Certificate[0]);
    }

    private static String next(BufferedReader lines) throws IOException {
        String line = lines.readLine();
        if (line == null) {
            throw new IOException("the node passed on only some of the broker's secrets");
        }
        return new String(Base64.getDecoder().decode(line), UTF_8);
    }
}
