"""The error that users see."""

import click


class InputError(click.ClickException):
    """Something the user can put right. The message names the cause and the fix; click prints no traceback."""
