package mqplane;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** The broker's certificate and key, and the authorities that it trusts in other brokers. */
final class Identity {
    private static final String WRONG_KEY = "the private key does not belong to the certificate";

    private final Map<String, String> source;
    final X509Certificate[] chain;
    final PrivateKey key;
    final Trust trust;

    Identity(Map<String, String> source) throws GeneralSecurityException {
        this.source = source;
        List<X509Certificate> certificates = Trust.parse(certificatePem());
        if (certificates.isEmpty()) {
            throw new GeneralSecurityException("the broker has no certificate");
        }
        chain = certificates.toArray(new X509Certificate[0]);
        try {
            String base64 = source.get("key").replaceAll("-----[A-Z ]+-----", "");
            key = KeyFactory.getInstance(chain[0].getPublicKey().getAlgorithm())
                .generatePrivate(new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(base64)));
        } catch (InvalidKeySpecException | IllegalArgumentException mayQuoteTheKey) {
            throw new GeneralSecurityException(WRONG_KEY);
        }
        trust = new Trust(source.get("authorities"));
    }

    String certificatePem() {
        return source.get("certificate");
    }

    boolean isFrom(Map<String, String> other) {
        return source.equals(other);
    }

    void checkKey() throws GeneralSecurityException {
        Signature signature = Signature.getInstance(switch (key.getAlgorithm()) {
            case "EC" -> "SHA256withECDSA";
            case "RSA" -> "SHA256withRSA";
            default -> throw new GeneralSecurityException("the private key is neither EC nor RSA");
        });
        signature.initSign(key);
        byte[] signed = signature.sign();
        signature.initVerify(chain[0].getPublicKey());
        if (!signature.verify(signed)) {
            throw new GeneralSecurityException(WRONG_KEY);
        }
    }
}
