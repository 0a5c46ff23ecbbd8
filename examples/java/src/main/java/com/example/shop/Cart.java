package com.example.shop;

import java.util.ArrayList;
import java.util.List;

/** The products that one customer is about to buy. */
public class Cart {
    private final String customer;
    private final List<Product> products = new ArrayList<>();
    private Status status = Status.OPEN;

    public Cart(String customer) {
        this.customer = customer;
    }

    /** Puts one product into the cart. */
    public void add(Product product) {
        if (status != Status.OPEN) {
            throw new IllegalStateException("The cart is already paid");
        }
        products.add(product);
    }

    /** Takes one product out, and tells whether it was in the cart. */
    public boolean remove(Product product) {
        return products.remove(product);
    }

    /** Takes all products out. */
    public void clear() {
        products.clear();
    }

    /** Pays for the cart. */
    public Receipt checkout() {
        status = Status.PAID;
        return new Receipt(customer, total());
    }

    public int size() {
        return products.size();
    }

    public boolean isEmpty() {
        return products.isEmpty();
    }

    /** The sum of the prices, in cents. */
    public int total() {
        return products.stream().mapToInt(Product::price).sum();
    }

    public Status getStatus() {
        return status;
    }
}
