"""The server: settings, routes, the command line and the portal."""
