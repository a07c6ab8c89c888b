"""The course: lessons, the glossary and the solvers' mathematics, as data and as HTML."""
