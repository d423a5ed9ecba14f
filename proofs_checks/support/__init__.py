"""What the claims share: their requirements, their examples, and the ledger that runs them."""
