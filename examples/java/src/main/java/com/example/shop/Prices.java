package com.example.shop;

import java.util.Locale;

public final class Prices {
    private Prices() {}

    /**
     * Writes an amount of cents in dollars.
     *
     * <pre>
     * Prices.format(5)    = "$0.05"
     * Prices.format(1250) = "$12.50"
     * </pre>
     */
    public static String format(int cents) {
        return String.format(Locale.ROOT, "$%d.%02d", cents / 100, cents % 100);
    }
}
