"""The sequence form: strategy spaces, and the payoffs between them."""
