package everyday;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Random;

// Arithmetic beyond the operators, and time.
public class Numbers {
    static final BigInteger MODULUS = BigInteger.TWO.pow(1279).subtract(BigInteger.ONE);

    public static long functions(int round) {
        double sum = 0;
        for (int i = 1; i < 1000; i++) sum += Math.sin(i) + Math.log(i + round) + Math.pow(i, 0.3) + Math.exp(-i / 1e4);
        return (long) sum;
    }

    public static long rareFunctions(int round) {
        double sum = 0;
        for (int i = 1; i < 500; i++) sum += Math.atan2(i, round + 1) + Math.hypot(i, 3) + Math.cbrt(i) + Math.tanh(i / 500.0) + Math.log10(i);
        return (long) sum;
    }

    public static long rounding(int round) {
        long sum = 0;
        for (int i = 1; i < 3000; i++) {
            double x = Math.sqrt(i + round);
            sum += Math.round(x) + (long) Math.max(Math.floor(x), x % 7) + Math.floorMod(-i, 7) + Math.multiplyExact(i, round);
        }
        return sum;
    }

    public static long random(int round) {
        Random random = new Random(round);
        double sum = 0;
        for (int i = 0; i < 1000; i++) sum += random.nextInt(100) + random.nextDouble() + random.nextGaussian();
        return (long) sum;
    }

    public static long smallBigIntegers(int round) {
        BigInteger product = BigInteger.ONE;
        for (int i = 1; i < 300; i++) product = product.multiply(BigInteger.valueOf(i + round)).add(BigInteger.TEN);
        return product.hashCode();
    }

    public static long largeBigIntegers(int round) {
        BigInteger power = BigInteger.valueOf(round + 3).pow(3000);
        return power.multiply(power.add(BigInteger.ONE)).mod(MODULUS).toString().hashCode();
    }

    public static long modularPowers(int round) {
        return BigInteger.valueOf(round + 3).modPow(MODULUS.shiftRight(700), MODULUS).hashCode();
    }

    public static long decimals(int round) {
        BigDecimal total = BigDecimal.ZERO, rate = new BigDecimal("1.0825");
        for (int i = 0; i < 500; i++) total = total.add(BigDecimal.valueOf(i + round, 2).multiply(rate).setScale(2, RoundingMode.HALF_EVEN));
        return total.divide(rate, 30, RoundingMode.DOWN).toString().hashCode();
    }

    public static long clocks(int round) {
        long count = 0;
        for (int i = 0; i < 500; i++) if (System.nanoTime() != 0 && System.currentTimeMillis() > 0 && Instant.now().getNano() >= 0) count++;
        return count;
    }

    public static long dates(int round) {
        long sum = 0;
        for (int i = 0; i < 50; i++) {
            String text = LocalDateTime.of(2020, 1, 1, 12, round).plusDays(i).format(DateTimeFormatter.ISO_DATE_TIME);
            sum += LocalDateTime.parse(text).toEpochSecond(ZoneOffset.UTC);
        }
        return sum;
    }
}
