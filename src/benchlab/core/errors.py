"""Errors that are shown to the user as they are, with no traceback."""


class LabError(Exception):
    """The lab could not do what was asked."""

    exit_status = 1


class BadInputError(LabError):
    """The user's input is wrong, and nothing was changed."""

    exit_status = 2
