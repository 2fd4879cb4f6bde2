"""The `Lab` facade, and the services that it delegates to.

Each service has one subject and takes the shared `LabContext`. `Lab` imports a service on first
use. An import inside a function defers a slow library that the service's other operations do not
need: MLflow alone takes about two seconds.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
