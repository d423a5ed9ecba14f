"""The ways of finding a best linear prediction, one in each file."""
