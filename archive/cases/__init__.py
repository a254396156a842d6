"""Cases: searching everything that a tenant keeps, and exporting what is found."""
