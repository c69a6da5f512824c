"""What each view of the page reads and changes. `web.app` gives each function its address."""
