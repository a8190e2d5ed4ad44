"""One self-contained HTML file about a fit."""

from isingviz.report.document import report_html, write_report
from isingviz.report.methods import methods_paragraph

__all__ = ["methods_paragraph", "report_html", "write_report"]
