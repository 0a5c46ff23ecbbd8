from dataclasses import dataclass
from enum import Enum

TAX_RATE = 0.2


class Status(Enum):
    OPEN = "open"
    PAID = "paid"


class EmptyCartError(Exception):
    pass


@dataclass(frozen=True)
class Receipt:
    lines: int
    total: float


class Cart:
    def __init__(self, prices: dict[str, float]) -> None:
        self._prices = prices
        self.items: dict[str, int] = {}
        self.status = Status.OPEN

    def add(self, product: str, quantity: int = 1) -> None:
        if quantity < 1:
            raise ValueError(f"cannot add {quantity} of {product}")
        self.items[product] = self.items.get(product, 0) + quantity

    def remove(self, product: str) -> None:
        del self.items[product]

    def is_empty(self) -> bool:
        return not self.items

    def total(self) -> float:
        """The price of all items, with tax."""
        net = sum(self._prices[product] * quantity for product, quantity in self.items.items())
        return net * (1 + TAX_RATE)

    def checkout(self) -> Receipt:
        if self.is_empty():
            raise EmptyCartError("nothing to pay for")
        self.status = Status.PAID
        return Receipt(len(self.items), round(self.total(), 2))


def format_price(amount: float) -> str:
    """An amount as a customer sees it.

    >>> format_price(1234.5)
    '$1,234.50'
    """
    return f"${amount:,.2f}"
