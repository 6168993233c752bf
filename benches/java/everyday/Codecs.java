package everyday;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

// Digests, ciphers, checksums, compression and other encodings.
public class Codecs {
    record Order(int number, String customer, List<Integer> items) implements Serializable {}

    static final byte[] SHORT = "The quick brown fox jumps over the lazy dog".getBytes(StandardCharsets.UTF_8);
    static final byte[] LONG = new Random(1).ints(10_000, 0, 1000).mapToObj(Integer::toString).collect(Collectors.joining(" ")).getBytes();
    static final SecretKeySpec KEY = new SecretKeySpec(Arrays.copyOf(SHORT, 32), "AES");

    static long digest(String algorithm) throws Exception {
        return Arrays.hashCode(MessageDigest.getInstance(algorithm).digest(LONG));
    }

    public static long md5(int round) throws Exception {
        return digest("MD5");
    }

    public static long sha1(int round) throws Exception {
        return digest("SHA-1");
    }

    public static long sha256(int round) throws Exception {
        return digest("SHA-256");
    }

    public static long sha512(int round) throws Exception {
        return digest("SHA-512");
    }

    public static long shortHmacs(int round) throws Exception {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(KEY);
        long sum = 0;
        for (int i = 0; i < 100; i++) sum += mac.doFinal(SHORT)[round];
        return sum;
    }

    public static long aesGcm(int round) throws Exception {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(Cipher.ENCRYPT_MODE, KEY, new GCMParameterSpec(128, SHORT, round, 12));
        return cipher.doFinal(LONG)[LONG.length + 3];
    }

    public static long aesCbc(int round) throws Exception {
        Cipher cipher = Cipher.getInstance("AES/CBC/PKCS5Padding");
        cipher.init(Cipher.ENCRYPT_MODE, KEY, new IvParameterSpec(SHORT, round, 16));
        byte[] secret = cipher.doFinal(LONG);
        cipher.init(Cipher.DECRYPT_MODE, KEY, new IvParameterSpec(SHORT, round, 16));
        return secret[LONG.length - 1] + cipher.doFinal(secret).length;
    }

    static long check(Checksum checksum) {
        checksum.update(LONG);
        for (int i = 0; i < 50; i++) checksum.update(SHORT);
        return checksum.getValue();
    }

    public static long crc32(int round) {
        return check(new CRC32());
    }

    public static long crc32c(int round) {
        return check(new CRC32C());
    }

    public static long adler32(int round) {
        return check(new Adler32());
    }

    public static long base64(int round) {
        return Base64.getDecoder().decode(Base64.getEncoder().encodeToString(LONG))[round];
    }

    public static long gzip(int round) throws Exception {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(LONG, round, 8000);
        }
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(packed.toByteArray()))) {
            return Arrays.hashCode(in.readAllBytes());
        }
    }

    public static long serialization(int round) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            for (int i = 0; i < 30; i++) out.writeObject(new Order(i, "customer" + round, new ArrayList<>(List.of(i, round))));
        }
        ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        long sum = 0;
        for (int i = 0; i < 30; i++) sum += in.readObject().hashCode();
        return sum;
    }
}
