"""Sphinx's settings for the site's pages."""

project = html_title = "The tool-call loop"
extensions = ["myst_nb"]
exclude_patterns = ["_build", "docs/*.ipynb"]  # those are files to download

nb_execution_mode = "off"
nb_merge_streams = True
myst_heading_anchors = 4

html_theme = "sphinx_book_theme"
html_static_path = ["_static"]
html_favicon = "_static/icon.svg"
html_css_files = ["pages.css"]
html_js_files = [("stepper.js", {"defer": "defer"})]
html_copy_source = False
html_use_index = False
html_context = {"default_mode": "auto"}
html_theme_options = {
    "navbar_persistent": [],  # or a second bar appears, with a second search box
    "use_download_button": False,
    "use_fullscreen_button": False,
    "footer_content_items": [],
}
