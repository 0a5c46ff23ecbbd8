package com.example.shop;

/** What a customer gets at the checkout. */
public record Receipt(String customer, int total) {}
