"""The package's exceptions."""


class ThreestarError(Exception):
    """Any error of this package."""

    option: str | None = None
    """The first keyword that the message names, if the library raised it."""


class InputError(ThreestarError, ValueError):
    """The data cannot be read as they are, or name an unknown node."""


class OptionError(ThreestarError, ValueError):
    """An option is out of range, or cannot apply."""


class TooManyCommunitiesError(OptionError):
    """The data hold fewer communities than were asked for."""


class TooLargeError(ThreestarError, MemoryError):
    """The work needs more memory than there is, or is past a limit."""


class WriteError(ThreestarError, OSError):
    """A file cannot be written. What was there before is whole."""


class ComputeError(ThreestarError, RuntimeError):
    """The computation, or the hardware that runs it, failed."""


class InputWarning(UserWarning):
    """The data were read, but perhaps not as they were meant."""
