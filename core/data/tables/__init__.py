"""The one table reader: `reader.read_table` turns any file of rows and columns into a `Table`."""
