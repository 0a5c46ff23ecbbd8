package com.example.shop;

/** Something for sale, with its price in cents. */
public record Product(String name, int price) {}
