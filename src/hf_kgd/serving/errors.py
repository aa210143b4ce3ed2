"""The refusals that the API tells apart. Any other `InputError` is content that cannot be used."""

from ..errors import InputError


class NotFoundError(InputError):
    pass


class ForbiddenError(InputError):
    pass


class LimitError(InputError):
    pass


class UnavailableError(InputError):
    pass
