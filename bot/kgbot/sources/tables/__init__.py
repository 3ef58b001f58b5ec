"""CSV files and workbooks: their rows, and the figures that follow from them."""
