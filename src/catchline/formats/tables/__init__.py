"""Tables of numbers in text files and workbooks, which strokes and scans share."""
