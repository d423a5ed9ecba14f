"""Short scripts, each with a `draw` function that returns one figure: `python -m gallery` saves them."""
