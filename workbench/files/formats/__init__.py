"""From a file's bytes to a sheet of cells: delimited text, workbooks and arrays."""
