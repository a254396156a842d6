"""Who may call what: model profiles, the key ring and the outbound address guard."""
