from .detector_service import DetectorService as DetectorService
from .facade import Lab as Lab
from .library_service import LibraryResult as LibraryResult
from .registry_service import RegistryService as RegistryService
from .role_policy import enforce_roles as enforce_roles
