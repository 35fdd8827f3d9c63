"""Results as one self-contained HTML page, and the erratum as LaTeX."""
