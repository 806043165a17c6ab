package dev.lockstep.examples;

import java.util.Random;
import java.util.stream.IntStream;

/** An advert that was shown, as a log would give it. One object is filled again and again. */
final class Impression {
    private static final String[] DEVICES = {"phone", "tablet", "desktop"};
    private static final String[] SITES = names("site", 2000), ADVERTS = names("advert", 500);
    String site = SITES[0], advert = ADVERTS[0], device = DEVICES[0];
    long user;

    /** How far down the page it stood, from 0 to 1. */
    double depth;

    boolean clicked;

    private static String[] names(String kind, int count) {
        return IntStream.range(0, count).mapToObj(i -> kind + i).toArray(String[]::new);
    }

    /** Makes one up. Every fifth site sells well, every third advert only on phones, and who the user is tells nothing. */
    Impression draw(Random random) {
        int siteId = popular(random, SITES.length),
                advertId = popular(random, ADVERTS.length),
                deviceId = random.nextInt(3);
        site = SITES[siteId];
        advert = ADVERTS[advertId];
        device = DEVICES[deviceId];
        user = popular(random, 10_000_000);
        depth = random.nextDouble();
        double appeal = -3 - depth + (siteId % 5 == 0 ? 1.5 : 0) + (advertId % 3 == 0 && deviceId == 0 ? 2 : 0);
        clicked = random.nextDouble() * (1 + Math.exp(-appeal)) < 1;
        return this;
    }

    /** Low numbers are common, and most are rare. */
    private static int popular(Random random, int count) {
        return (int) Math.pow(count, random.nextDouble()) - 1;
    }
}
