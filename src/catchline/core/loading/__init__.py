"""Code that is imported only when it is asked for: plug-ins and optional parts."""
