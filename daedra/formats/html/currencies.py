"""How pages name a price, and the currency beside it."""

#: The words in the classes of elements that hold a price.
PRICE_WORDS = ("price", "preis", "prix", "precio", "prezzo", "preco")
#: The signs that stand before an amount, or on either side of it.
CURRENCY_SIGNS = "$€£¥₹₩₺₱₪฿"
#: A pattern for the codes. It lists them, since `SKU 12` and `500 RPM` are no prices.
CURRENCY_CODE = (
    "(?:AED|ARS|AUD|BGN|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|EGP|EUR|GBP|HKD|HUF|IDR|ILS|INR|JPY|KRW|KZT|MXN|MYR|NGN|NOK|NZD"
    "|PKR|PLN|RON|RSD|RUB|SAR|SEK|SGD|THB|TWD|UAH|USD|VND|ZAR)"
)
#: A pattern for what follows an amount.
CURRENCY_AFTER = rf"(?:[{CURRENCY_SIGNS}₽₴₸₫円元원]|(?:{CURRENCY_CODE}|[Kk][nr]|zł|Kč|Ft|lei|лв|руб|грн|тг)(?![^\W\d]))"
#: A pattern for what precedes one.
CURRENCY_BEFORE = rf"(?:[{CURRENCY_SIGNS}]|(?<![^\W\d])(?:{CURRENCY_CODE}|Rs|Rp|Fr|kr)\.?)"
