"""The static site: the pages to read, and the lessons to run in a browser tab."""
