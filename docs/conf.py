"""The manual's site. It loads nothing from the network."""

from importlib import metadata

project = "Catchline"
release = metadata.version("catchline")
extensions = ["myst_parser"]
myst_heading_anchors = 3
smartquotes = False

html_theme = "furo"
html_title = f"Catchline {release}"
html_copy_source = False
html_show_copyright = False
html_use_index = False
# A browser cannot fetch the summaries from a site that is opened as files.
html_show_search_summary = False
