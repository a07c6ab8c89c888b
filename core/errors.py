"""The one error that is the user's to fix."""


class InputError(ValueError):
    """Bad input. The message is one plain sentence or two, fit to show on a page as it is."""
