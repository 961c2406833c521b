"""From config files to settings and trials."""
