"""The analyst's filters, as they bear on a file and its rows."""
