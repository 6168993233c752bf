import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.*;
import java.util.zip.*;
import javax.crypto.Cipher;
import javax.crypto.spec.*;

// What the VM hands to crates, on data of many lengths that comes in pieces of many sizes.
public class CodecKernels {
    static final Random RANDOM = new Random(1);
    static final int[] LENGTHS = {0, 1, 15, 16, 17, 48, 63, 64, 65, 127, 128, 129, 255, 1024, 1500, 9001};
    static long sum;

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    static void see(Object value) {
        sum = sum * 1_000_003 + (value instanceof byte[] bytes ? Arrays.hashCode(bytes) : value.hashCode());
    }

    static void report(String name) {
        System.out.println(name + " " + sum);
        sum = 0;
    }

    static void digests(String name) throws Exception {
        for (int length : LENGTHS) {
            MessageDigest digest = MessageDigest.getInstance(name);
            byte[] data = bytes(length);
            digest.update(data, length / 3, length / 2);
            see(((MessageDigest) digest.clone()).digest(data));
            see(digest.digest());
        }
        report(name);
    }

    static void checksums(Checksum checksum) {
        for (int length : LENGTHS) {
            checksum.update(bytes(length), length / 3, length / 2);
            checksum.update(length - 200);
            checksum.update(ByteBuffer.allocateDirect(length).put(bytes(length)).flip());
            see(checksum.getValue());
        }
        report(checksum.getClass().getSimpleName());
    }

    static byte[] inPieces(Cipher cipher, byte[] data) throws Exception {
        byte[] result = new byte[data.length + 64];
        int read = 0, written = 3;
        for (int piece; (piece = RANDOM.nextInt(RANDOM.nextBoolean() ? 20 : 400)) < data.length - read; read += piece) {
            written += cipher.update(data, read, piece, result, written);
        }
        return Arrays.copyOfRange(result, 3, written + cipher.doFinal(data, read, data.length - read, result, written));
    }

    static void ciphers(String algorithm, String mode, int... keyLengths) throws Exception {
        for (int keyLength : keyLengths) {
            for (int length : LENGTHS) {
                // A counter that is about to wrap carries through every byte.
                byte[] data = bytes(length), start = bytes(algorithm.equals("AES") ? 16 : 8);
                if (length % 2 == 0) Arrays.fill(start, 0, start.length - 1, (byte) -1);
                var key = new SecretKeySpec(bytes(keyLength), algorithm);
                var parameters = mode.startsWith("GCM") ? new GCMParameterSpec(128, start) : mode.startsWith("ECB") ? null : new IvParameterSpec(start);
                Cipher cipher = Cipher.getInstance(algorithm + "/" + mode);
                cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
                byte[] secret = inPieces(cipher, data);
                see(secret);
                cipher.init(Cipher.DECRYPT_MODE, key, parameters);
                int plainLength = cipher.doFinal(secret, 0, secret.length, secret, 0);
                if (!Arrays.equals(secret, 0, plainLength, data, 0, length)) throw new AssertionError(mode + " " + length);
            }
        }
        report(algorithm + "/" + mode);
    }

    static void base64(String name, Base64.Encoder encoder, Base64.Decoder decoder) {
        for (int length : LENGTHS) {
            byte[] data = bytes(length), text = encoder.encode(data), roomy = new byte[length + 50];
            see(text);
            if (decoder.decode(text, roomy) != length || !Arrays.equals(roomy, Arrays.copyOf(data, roomy.length))) throw new AssertionError();
            for (char stray : "= -/\n".toCharArray()) {
                if (length > 0) text[RANDOM.nextInt(text.length)] = (byte) stray;
                try {
                    see(decoder.decode(text));
                } catch (IllegalArgumentException e) {
                    see("refused");
                }
            }
        }
        report(name);
    }

    static void bigIntegers() {
        for (int bits = 1; bits < 6000; bits += 1 + bits / 5) {
            BigInteger x = new BigInteger(bits, RANDOM), y = new BigInteger(RANDOM.nextInt(2 * bits), RANDOM);
            BigInteger ones = BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE), exponent = new BigInteger(70, RANDOM);
            for (BigInteger product : List.of(x.multiply(y), x.pow(2), ones.multiply(ones), ones.multiply(y.negate()))) see(product);
            for (BigInteger modulus : List.of(ones, x.setBit(0), x.setBit(1))) see(y.modPow(exponent, modulus));
        }
        report("BigInteger");
    }

    public static void main(String[] args) throws Exception {
        for (String name : List.of("SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512")) digests(name);
        for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) checksums(checksum);
        for (String mode : List.of("ECB/PKCS5Padding", "CBC/PKCS5Padding", "CTR/NoPadding", "CFB/NoPadding")) {
            ciphers("AES", mode, 16, 24, 32);
            ciphers("DES", mode, 8);
        }
        ciphers("AES", "GCM/NoPadding", 16, 24, 32);
        base64("Base64", Base64.getEncoder(), Base64.getDecoder());
        base64("Base64 for URLs", Base64.getUrlEncoder().withoutPadding(), Base64.getUrlDecoder());
        base64("Base64 for mail", Base64.getMimeEncoder(), Base64.getMimeDecoder());
        bigIntegers();
    }
}
