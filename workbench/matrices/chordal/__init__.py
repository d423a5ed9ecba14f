"""The canonical completion on a chordal pattern: each clique is regressed on its separator."""
