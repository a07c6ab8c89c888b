"""Reading and writing pictures, ratings and tables, and the generated examples."""
