"""The default method: parametric models averaged by their evidence, which the data may then overrule."""
