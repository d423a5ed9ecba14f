"""All completions: the range of an entry, and completions other than the canonical one."""
