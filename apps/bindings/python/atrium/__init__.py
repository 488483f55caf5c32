"""One copy of a world's geometry, for every spatial question.

Units are metres, seconds and degrees. Y is up, and -Z is forward.
"""

from ._atrium import AtriumWarning, Contacts, Error, Hits, Mesh, Objects, View, World, __version__

__all__ = ["AtriumWarning", "Contacts", "Error", "Hits", "Mesh", "Objects", "View", "World",
           "__version__"]
