"""The best linear predictor as an object, and conditioning on derivatives, integrals and half-lines."""
