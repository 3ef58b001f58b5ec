"""From words at positions on pages to headings, paragraphs, lists and tables.

A PDF's own text and the words that OCR finds take the same way.
"""
