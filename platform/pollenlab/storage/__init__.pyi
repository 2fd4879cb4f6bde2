from .database import enable_connection_retries as enable_connection_retries
from .errors import StoreError as StoreError
from .sqlite_files import (
    DamagedDatabaseError as DamagedDatabaseError,
    back_up_database as back_up_database,
    check_database as check_database,
    connect_database as connect_database,
    has_verified_revision as has_verified_revision,
    stage_database as stage_database,
)
from .workspace import Workspace as Workspace, build_sqlite_url as build_sqlite_url
