package com.example.shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class CartTest {
    private final Cart cart = new Cart("Ada");
    private final Product apple = new Product("apple", 100);
    private final Product bread = new Product("bread", 200);

    @Test
    void startsOpen() {
        assertEquals(Status.OPEN, cart.getStatus());
    }

    @Test
    void growsInSize() {
        cart.add(apple);
        cart.add(bread);
        // assert?
    }

    @Test
    void sumsThePrices() {
        cart.add(new Product("tea", 100));
        cart.add(new Product("jam", 200));
        // assert? cart.total()
    }

    @Test
    void clearTakesEverythingOut() {
        cart.add(apple);
        cart.clear();
        // assert? the cart is empty
    }

    @Test
    void removesAProductThatItHolds() {
        cart.add(apple);
        boolean removed = cart.remove(apple);
        <AssertPlaceholder>
    }

    @Test
    void checkoutNamesTheCustomer() {
        Receipt receipt = cart.checkout();
        assertEquals(<exp>, receipt.customer());
    }

    @Test
    void formatsCentsAsDollars() {
        assertEquals(<exp>, Prices.format(1250));
    }
}
