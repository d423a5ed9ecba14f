"""Completions other than the canonical one, each made by adding a block of finite rank."""
